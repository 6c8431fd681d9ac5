#pragma once

#include <optional>
#include <string>

#include "base/units.hpp"
#include "experiment/diagnosis.hpp"

namespace mirrorlab {

struct Failure {
  Instant at;
  std::string who;  // "Task 2", "Worker 1", "The subscription".
  std::string error;
  Budget spent = Budget::none;
};

// What a pipeline reports of itself. What it delivered is for the audit to say.
struct PipelineStats {
  Count batches_retried = 0;
  Count failures = 0;
  Count restarts = 0;
  Count records_skipped = 0;
  Count records_aborted = 0;  // Those of them that a cancelled task still had in its producer.
  Count commit_failures = 0;
  std::optional<Failure> first_failure;
  std::optional<Failure> first_skip;
  std::optional<Duration> commit_duration_max;
  Bytes memory_peak = 0;
  double cpu_peak = 0;
  Duration gc_time{};
  std::optional<Instant> first_failure_reported_at;  // Connect says FAILED only after the task's last commit.
};

}  // namespace mirrorlab
