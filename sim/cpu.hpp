#pragma once

#include <vector>

#include "sim/loop.hpp"

namespace mirrorlab::sim {

class Thread;

// A host's cores, shared equally among the threads that have work.
class Cpu {
 public:
  Cpu(Gate& gate, int cores);

  // Call before and after the gate opens or closes.
  void account();
  void reschedule();

  [[nodiscard]] int cores() const { return cores_; }
  [[nodiscard]] bool oversubscribed() const { return static_cast<int>(running_.size()) > cores_; }
  // Summed over the cores, since time 0.
  [[nodiscard]] Duration busy_time();

 private:
  friend class Thread;
  [[nodiscard]] double speed() const;
  [[nodiscard]] std::vector<Thread*>::iterator next_to_finish();
  void finish_one();

  Gate& gate_;
  int cores_;
  std::vector<Thread*> running_;
  Duration progress_{};  // The work that a thread running since time 0 would have done.
  Duration busy_time_{};
  Instant accounted_;
  Timer timer_;
};

// Does one piece of work at a time, and calls back when it is done.
class Thread {
 public:
  Thread(Cpu& cpu, Callback done) : cpu_(cpu), done_(std::move(done)) {}
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread() { cancel(); }

  void work(Duration cost);
  void cancel();
  [[nodiscard]] bool busy() const { return busy_; }

 private:
  friend class Cpu;
  Cpu& cpu_;
  Callback done_;
  Duration finishes_{};  // On the scale of Cpu::progress_.
  bool busy_ = false;
};

}  // namespace mirrorlab::sim
