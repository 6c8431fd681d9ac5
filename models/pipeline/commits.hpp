#pragma once

#include <map>

#include "base/random.hpp"
#include "replicator/core/port.hpp"
#include "sim/loop.hpp"

namespace mirrorlab::pipeline {

class Worker;

// A worker's writes of positions. They can outlast their tasks, and hold up its exit.
class Commits {
 public:
  Commits(Worker& worker, Random random);

  void make(core::TaskId task, core::Generation generation, const core::action::Commit& commit);
  void count(core::TaskId task, const core::action::CommitEnded& ended);
  // Calls `then` once those that an exit waits for have been answered, and again when patience ends.
  void await(Duration patience, const sim::Callback& then);

 private:
  using Outcome = core::event::Committed::Outcome;

  struct Write {
    core::TaskId task = 0;
    core::Generation generation = 0;
    core::action::Commit commit;
    Instant made_at;
  };

  void follow_previous(const Write& write);
  void begin(const Write& write, bool holds_up_exit);
  void pass_timeout(const Write& write);
  void track_age(const Write& write, Duration age);
  void end_wait(const Write& write, Outcome outcome, Duration took);
  void hold_exit_no_longer();

  Worker& worker_;
  Random random_;
  std::map<std::int64_t, sim::Callback> unanswered_;  // By number, with what is to follow each.
  int holding_up_exit_ = 0;
  sim::Callback on_free_to_exit_;
  sim::Agenda agenda_;
};

}  // namespace mirrorlab::pipeline
