#pragma once

#include <memory>
#include <string>

#include "models/spark/executor.hpp"

namespace mirrorlab::spark {

// One run of a task, on one slot: it starts, gets its input, works through the records and keeps what it must.
class Attempt {
 public:
  struct Task {
    Batch* batch = nullptr;
    int index = 0;
    bool before_shuffle = false;  // Otherwise it belongs to a job's last stage, and writes the output.
  };
  struct Error {
    SparkFailure kind;
    std::string text;
    bool counts = true;  // Against spark.task.maxFailures.
  };

  // `ended` must not destroy the attempt.
  Attempt(Context& context, Executor& executor, Task task, sim::Callback ended);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  void fail(Error error);

  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] bool has_ended() const { return phase_ == Phase::ended; }
  [[nodiscard]] const std::optional<Error>& error() const { return error_; }
  [[nodiscard]] bool awaits(int executor) const;
  [[nodiscard]] Cause holdup() const;
  // The records that it no longer needs Kafka or a block for.
  [[nodiscard]] std::vector<kafka::Piece> held() const;

 private:
  enum class Phase { starting, pulling, polling, computing, writing, ended };

  [[nodiscard]] Split& split() const { return task_.batch->splits[task_.index]; }
  [[nodiscard]] bool reads_shuffle() const { return context_.job.shuffles() && !task_.before_shuffle; }
  void go_on();
  void open();
  bool open_cached();
  void open_shuffle();
  void open_block(const BlockRef& block);
  void open_range();
  void price_output();
  void pull(Executor& from, Bytes size, bool from_disk);
  void pull_block(Executor& holder, const BlockRef& block);
  void step();
  void poll();
  void compute(Count records, Bytes payload, Duration extra);
  void finish();
  void cache();
  void end();

  Context& context_;
  Executor& executor_;
  Task task_;
  sim::Callback ended_;
  Phase phase_ = Phase::starting;
  Instant began_;
  Instant phase_began_;
  std::optional<Error> error_;

  Count records_ = 0;
  Bytes payload_ = 0;
  Count done_ = 0;
  Count in_hand_ = 0;
  Duration in_hand_cost_{};
  Duration work_a_record_{};
  Duration serialization_a_record_{};
  Duration owed_{};  // Added to the next piece of work.
  bool reads_input_ = false;
  bool from_cache_ = false;
  bool on_disk_ = false;

  std::unique_ptr<Feed> feed_;
  std::vector<kafka::Piece> pieces_;
  Instant poll_deadline_ = never;
  // The executors that it waits for. Transfers outlive it, so they hold this weakly.
  std::shared_ptr<std::vector<int>> senders_;
  sim::Thread thread_;
  sim::Timer timer_;
};

// Notes that a task of the last stage wrote this many records, and that they will be written again.
void repeat_output(const SparkJob& job, Batch& batch, Batch::Output output);

}  // namespace mirrorlab::spark
