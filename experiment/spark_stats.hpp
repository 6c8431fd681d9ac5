#pragma once

#include <deque>

#include "base/units.hpp"

namespace mirrorlab {

// One batch, as Spark's streaming page shows it, and where its tasks' time went.
struct BatchRecord {
  Instant time;  // Its tick.
  Instant submitted = never;
  Instant started = never;
  Instant ended = never;
  Count records = 0;
  Count left = 0;        // In Kafka and in no batch yet, at its tick.
  Count rate_limit = 0;  // Records a second that the whole input was held to; 0 if it was not.
  bool capped = false;   // maxRatePerPartition or receiver.maxRate held records back.

  int input_tasks = 0;
  int tasks = 0;  // Attempts, in all of its jobs and stages.
  Duration task_time{};
  Duration input_time{};  // Of the tasks that read its input.
  Duration longest_task{};
  Duration fetch_time{};
  Duration serialization_time{};
  bool waited_for_locality = false;

  [[nodiscard]] bool is_complete() const { return ended != never; }
  [[nodiscard]] Duration scheduling_delay() const { return started - submitted; }
  [[nodiscard]] Duration processing_time() const { return ended - started; }
  [[nodiscard]] Duration total_delay() const { return ended - submitted; }
};

enum class SparkFailure { none, block_lost, block_expired, offsets_gone, kafka_silent, executors_lost };

// What a Spark application reports of itself beside PipelineStats.
struct SparkStats {
  std::deque<BatchRecord> batches;
  const BatchRecord* last_completed = nullptr;
  Count task_failures = 0;
  Count executors_lost = 0;
  Count recomputed = 0;  // Cached partitions that were gone when a job wanted them.
  Count records_in_lost_blocks = 0;
  Bytes spilled = 0;
  Bytes storage_peak = 0;  // Of one executor's memory.
  Count concurrent_gc_failures = 0;
  SparkFailure first_failure = SparkFailure::none;
};

}  // namespace mirrorlab
