#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace mirrorlab::core {

enum class CommitStyle {
  acknowledged_prefix,  // By partition, whatever has been acknowledged without a gap.
  all_or_nothing,       // Kafka up to 3.0.0: wait for everything sent, or commit nothing.
};

// SRM's replication-records-lag metric: the task thread stops to ask the source for its end offsets.
struct LagMeasurement {
  Duration period{};  // Zero: after every poll.
  Duration timeout = 60s;
};

struct Config {
  Duration poll_timeout = 1s;
  Duration commit_interval = 60s;  // From the end of a task's commit to the start of its next.
  Duration commit_timeout = 5s;
  Duration shutdown_timeout = 5s;  // After this, a task that was asked to stop is cancelled.
  CommitStyle commit_style = CommitStyle::acknowledged_prefix;
  bool skip_failed_records = false;  // errors.tolerance=all
  bool commit_on_failure = true;     // Connect commits what it can before a task fails; CDC just ends.
  // Connect's way, which only the simulation takes: a stop does not end a poll, and a cancelled task still commits.
  // With skip_failed_records, that commit passes the records which the cancellation threw away.
  bool outlives_cancellation = false;
  bool commits_after_aborted_send = false;  // Up to Kafka 3.4.0, even one that was cancelled within a send.
  std::optional<Duration> restart_after;
  std::optional<LagMeasurement> lag_measurement;
  // Connect's way again. Its wait for a commit's write, if it wakes in the timeout's own millisecond, sleeps on until
  // the answer. That is what usually happens, so the driver says when it times out.
  bool oversleeps_write = false;
  // If set, the heartbeat connector's task shares the committer, and started this long before the first other task.
  std::optional<Duration> heartbeat_task_lead = std::nullopt;
};

enum class NamingPolicy { prefixed, identity };

// Which of a source's topics are copied, and under what name.
struct TopicRules {
  std::string source_alias;
  std::string target_alias;
  std::vector<std::string> include{".*"};  // Regular expressions over the whole name.
  std::vector<std::string> exclude;
  NamingPolicy naming = NamingPolicy::prefixed;
  std::string separator = ".";
  bool any_internal_suffix = false;  // Before Kafka 4.0, every name that ends in .internal or -internal is skipped.
  bool replicate_heartbeats = true;
};

}  // namespace mirrorlab::core
