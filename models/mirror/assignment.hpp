#pragma once

#include "models/pipeline/worker.hpp"

namespace mirrorlab::mirror {

// Decides which worker runs which task.
class Assignment {
 public:
  virtual ~Assignment() = default;

  virtual void join(pipeline::Worker& worker) = 0;
  // It is stopping its tasks, and must not be given more.
  virtual void begin_leaving(pipeline::Worker& /*worker*/) {}
  virtual void end(pipeline::Worker& /*worker*/, bool /*cleanly*/) {}
  virtual void task_stopped(core::TaskId /*task*/, pipeline::Worker& /*worker*/) {}
  [[nodiscard]] virtual bool is_stable() const { return true; }
};

// As `mirrorlab replicate --worker I/N` does it: each has every N-th task, and nobody takes over from another.
class FixedShares final : public Assignment {
 public:
  FixedShares(int workers, int tasks) : workers_(workers), tasks_(tasks) {}

  void join(pipeline::Worker& worker) override {
    for (core::TaskId task = worker.index(); task < tasks_; task += workers_) worker.start_task(task);
  }

 private:
  int workers_;
  int tasks_;
};

}  // namespace mirrorlab::mirror
