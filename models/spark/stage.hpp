#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "base/units.hpp"

namespace mirrorlab::spark {

// The tasks of one stage, and which executors the waiting ones would like to run on.
class Stage {
 public:
  enum class State { waiting, running, done };

  [[nodiscard]] bool is_open() const { return open_; }
  // Every task must then be queued.
  void open(int tasks, Instant now);
  void queue(int task, const std::vector<int>& preferred);
  // Empties the queues, and returns the tasks that were in them.
  std::vector<int> recall();

  // A task that prefers this executor or none; or any task at all.
  std::optional<int> take_local(int executor);
  std::optional<int> take_any();
  void finish(int task);
  // Returns how often it has failed.
  int count_failure(int task) { return ++tasks_[task].failures; }

  [[nodiscard]] int tasks() const { return static_cast<int>(tasks_.size()); }
  [[nodiscard]] State state(int task) const { return tasks_[task].state; }
  [[nodiscard]] int waiting() const { return waiting_; }
  [[nodiscard]] bool is_done() const { return open_ && done_ == tasks(); }

  Instant local_since;  // From when the wait for a preferred executor counts.

 private:
  struct Task {
    State state = State::running;
    int failures = 0;
  };
  std::optional<int> take(std::deque<int>& queue);

  bool open_ = false;
  std::vector<Task> tasks_;
  int waiting_ = 0;
  int done_ = 0;
  // A task that has been taken stays in its other queues until it comes to their front.
  std::map<int, std::deque<int>> by_executor_;
  std::deque<int> indifferent_;
  std::deque<int> all_;
};

}  // namespace mirrorlab::spark
