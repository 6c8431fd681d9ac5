#pragma once

#include <deque>

#include "experiment/pipeline_stats.hpp"
#include "testbed/lab/cluster.hpp"
#include "testbed/lab/worker_log.hpp"

namespace mirrorlab::lab {

// The processes of one pipeline, and what they say of their tasks.
class Workers {
 public:
  struct Task {
    std::optional<int> worker;
    bool running = false;
    bool failed = false;
    bool failed_when_loads_ended = false;
  };

  Workers(const Bench& bench, const std::deque<LiveCluster>& clusters, int pipeline, int tasks);

  // Throws RunError if a worker dies before the clock has started.
  void poll();

  [[nodiscard]] bool any_task_started() const;
  // Every worker runs, and every task has found its place.
  [[nodiscard]] bool are_ready() const;
  [[nodiscard]] bool has_settled(int worker) const;
  // No worker is on its way up.
  [[nodiscard]] bool are_at_rest() const;
  // Nothing but the end of a fault would make this task copy again.
  [[nodiscard]] bool is_down_for_good(int index) const;

  [[nodiscard]] const Pipeline& spec() const { return spec_; }
  [[nodiscard]] const core::Config& core_config() const;
  [[nodiscard]] bool is_mirror_maker() const { return is_mirror_maker_; }
  [[nodiscard]] std::deque<Member>& members() { return members_; }
  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }
  [[nodiscard]] const PipelineStats& stats() const { return stats_; }
  [[nodiscard]] const WorkerLog::Settings& logged_consumer() const { return logged_consumer_; }
  [[nodiscard]] const WorkerLog::Settings& logged_producer() const { return logged_producer_; }

 private:
  struct Seat {
    WorkerLog log;
    bool joined = false;
    Duration cpu_a_second_ago{};
  };

  void take(int worker, const Sign& sign);
  void fail(int worker, std::string who, const std::string& error);
  void on_ended(int worker, const std::optional<std::string>& last_words);
  void measure_cpu();
  [[nodiscard]] bool is_calm() const;

  const Bench& bench_;
  const Pipeline& spec_;
  bool is_mirror_maker_;
  std::deque<Member> members_;
  std::vector<Seat> seats_;
  std::vector<Task> tasks_;
  PipelineStats stats_;
  WorkerLog::Settings logged_consumer_;
  WorkerLog::Settings logged_producer_;
  bool followers_wait_ = false;
  std::chrono::steady_clock::time_point last_move_;
  Instant cpu_measured_at_{-1s};
};

}  // namespace mirrorlab::lab
