#pragma once

#include <map>
#include <optional>

#include "replicator/core/port.hpp"

namespace mirrorlab::core {

// The one thread that commits for all of a worker's tasks. While it serves one, the others wait, however late they are.
class Committer {
 public:
  explicit Committer(Duration interval);

  // The task's next commit is due one interval from now, less the part of one that has passed in its head start.
  void schedule(Instant now, TaskId task, Duration head_start = {});
  void unschedule(TaskId task);

  // Takes up the task that has been due the longest, if the thread is free. It stays busy until release().
  std::optional<TaskId> take_due(Instant now);
  void release() { serving_.reset(); }
  // It serves no task any more, but stays busy until this write is answered.
  void stay_with(std::int64_t write) { orphan_ = write; }
  void answered(std::int64_t write) {
    if (orphan_ == write) orphan_.reset();
  }
  [[nodiscard]] bool serves(TaskId task) const { return serving_ == task; }

  [[nodiscard]] Instant deadline() const {
    return serving_ || orphan_ || due_.empty() ? Instant::max() : due_.begin()->first;
  }

 private:
  Duration interval_;
  std::multimap<Instant, TaskId> due_;  // Ties keep the order in which they were scheduled.
  std::optional<TaskId> serving_;
  std::optional<std::int64_t> orphan_;
};

}  // namespace mirrorlab::core
