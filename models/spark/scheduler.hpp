#pragma once

#include <deque>
#include <list>

#include "models/spark/attempt.hpp"
#include "models/spark/stage.hpp"

namespace mirrorlab::spark {

// The driver's queue of jobs, its pool of spark.streaming.concurrentJobs threads, and its dealing of tasks to slots.
class Scheduler {
 public:
  struct Hooks {
    sim::Callback slots_free;  // Before they are offered to tasks.
    std::function<void(Batch&)> completed;
  };

  Scheduler(Context& context, Hooks hooks);

  // The batch must live until it is completed.
  void submit(Batch& batch);
  // Call the first before an executor's process goes, and the second whenever one has gone or come.
  void end_tasks_of(const Executor& executor, const Attempt::Error& error);
  void on_executors_changed();
  // Ends every task, so that each notes what it has written.
  void abandon();

  [[nodiscard]] int waiting_batches() const;
  [[nodiscard]] bool is_behind() const { return !waiting_.empty(); }
  // `none` while no job runs.
  [[nodiscard]] Cause holdup() const;
  void for_each_held(const std::function<void(const kafka::Piece&)>& visit) const;

 private:
  // What the jobs of a batch share.
  struct Shared {
    Batch& batch;
    int unfinished_jobs = 0;
    Stage before_shuffle;
  };
  struct Job {
    std::shared_ptr<Shared> shared;
    Instant ready = never;
    Stage last;
  };
  struct Running {
    std::unique_ptr<Attempt> attempt;
    Stage* stage;
  };

  void advance();
  void collect_attempts();
  void retry(const Attempt& attempt, Stage& stage, const Attempt::Error& error);
  void turn_jobs_over();
  void start(Job& job);
  void requeue(Job& job);
  Stage& current_stage(Job& job);
  void offer_slots(Job& job);
  void launch(Job& job, Stage& stage, int task, Executor& executor);
  [[nodiscard]] std::vector<int> preferred_by(const Attempt::Task& task) const;
  [[nodiscard]] bool has_free_slot() const;

  Context& context_;
  Hooks hooks_;
  std::vector<int> live_;                        // The executors that are up and have slots.
  std::deque<std::shared_ptr<Shared>> waiting_;  // One for each job.
  std::list<Job> jobs_;
  std::list<Running> running_;
  sim::Timer timer_;
};

}  // namespace mirrorlab::spark
