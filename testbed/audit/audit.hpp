#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiment/recorder.hpp"

namespace mirrorlab::audit {

// One source partition, and the partition that it is copied to.
struct LanePlan {
  PartitionKey source = 0;
  PartitionKey target = 0;
  int task = 0;  // Both index into the pipeline's plan.
  int topic = 0;
  std::optional<Duration> retention;  // Of the source. Negative, as in Kafka, is no limit.
  std::optional<Bytes> retention_bytes;
};

struct PipelinePlan {
  int tasks = 0;
  std::vector<std::string> topics;
  std::vector<LanePlan> lanes;
};

struct Schedule {
  Duration warmup{};
  Duration duration{};
};

// The copying of some lanes: a task's, a topic's or a whole pipeline's.
struct Tally {
  int partitions = 0;
  Count produced = 0;
  Count delivered = 0;
  Count pending = 0;
  Count lost = 0;
  Count duplicated = 0;
  Count reordered = 0;
  BytesPerSecond throughput = 0;
  BytesPerSecond offered = 0;  // What the source took in, over the same time.
  std::optional<double> latency_p50;
  std::optional<double> latency_p99;
  std::optional<double> latency_max;
  Count lag_max = 0;
  double rpo_max = 0;
  double rpo_max_at = 0;
  double lag_growth = 0;
  double arrivals = 0;        // Records a second, over the same last quarter.
  bool lag_is_steady = true;  // For several tasks: each one's is.
  std::optional<double> time_to_loss;
};

// The pipeline at one moment.
struct Reading {
  Count lag = 0;
  double rpo = 0;
  Count delivered = 0;  // Since time 0, first copies alone.
  Bytes delivered_bytes = 0;
  double latency_sum = 0;  // Over those records, in seconds.
};

struct Findings {
  Tally total;
  std::vector<Tally> tasks;
  std::vector<Tally> topics;
  std::optional<double> recovery_time;
};

// When the first fault began, and when the last one ended (or began, if it lasts).
struct FaultWindow {
  Instant first_start;
  Instant last_end;
};

// Records that can still reach the target of a lane.
struct Outstanding {
  int lane = 0;
  Origin origin;
};

// Counts what pipelines did from what their sources and targets hold. It shares no logic with the replication core.
class Audit final : public Recorder {
 public:
  explicit Audit(Schedule schedule);
  ~Audit() override;

  // Returns the pipeline's number, from 0. Add all of them before the first record.
  int add_pipeline(const PipelinePlan& plan);

  // A record counts on a target only if its commit on the source was reported first.
  void committed(Instant now, const Stored& records) override;
  void truncated(Instant now, PartitionKey partition, Offset from) override;

  // Call about every 100 ms from time 0, and at the end: slopes and recovery are read from these samples.
  Reading sample(Instant now, int pipeline);

  // A record that is not on the target is pending if it is in `outstanding` (which may overlap itself and hold
  // delivered records), and lost if it is not.
  [[nodiscard]] Findings conclude(Instant now, int pipeline, const std::vector<Outstanding>& outstanding,
                                  std::optional<FaultWindow> faults) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace mirrorlab::audit
