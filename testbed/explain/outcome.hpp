#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "experiment/pipeline_stats.hpp"
#include "experiment/scenario.hpp"
#include "testbed/audit/audit.hpp"

namespace mirrorlab::explain {

struct TaskOutcome {
  std::optional<int> worker;
  bool failed = false;     // At the end of the loads, or of the run.
  int source_brokers = 0;  // That lead its partitions, and so its connections, when all is well.
  int target_brokers = 0;
  // Its partitions: a mirror's on the source, a subscription's on the target. A live run leaves this empty.
  std::vector<std::pair<const Topic*, int>> partitions;
  // From warmup to duration, each moment counted by the records that were waiting then.
  std::map<Holdup, double> holdups;
};

// All that is known of one pipeline after a run.
struct Outcome {
  audit::Findings audit;
  PipelineStats stats;
  std::vector<TaskOutcome> tasks;
  std::optional<double> drain_time;

  [[nodiscard]] bool keeps_up() const;
  // A failed one, else the one that falls behind the fastest, else the one whose records waited the longest.
  [[nodiscard]] int worst_task() const;
  // What held the worst task up the most, also if it kept up.
  [[nodiscard]] Holdup main_holdup() const;
  [[nodiscard]] Cause bottleneck() const { return keeps_up() ? Cause::none : main_holdup().cause; }
};

// Why it ended so, with the arithmetic and the setting to change. Each paragraph ends in a newline, and a line that
// starts with two blanks is a setting.
std::string explain(const Scenario& scenario, const Pipeline& pipeline, const Outcome& outcome,
                    const std::vector<RunEvent>& events);

}  // namespace mirrorlab::explain
