#include "testbed/figures/spark.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "testbed/figures/metrics.hpp"

namespace mirrorlab::figures {
namespace {

constexpr std::size_t most_batch_rows = 5000;

Value seconds_if(bool known, Duration duration) { return known ? Value(to_seconds(duration)) : Value(); }

Fields row_of(std::size_t index, const BatchRecord& batch) {
  return {{"batch", static_cast<Count>(index + 1)},
          {"time", to_seconds(batch.time)},
          {"records", batch.records},
          {"scheduling_delay", seconds_if(batch.started != never, batch.scheduling_delay())},
          {"processing_time", seconds_if(batch.is_complete(), batch.processing_time())},
          {"total_delay", seconds_if(batch.is_complete(), batch.total_delay())},
          {"tasks", Count{batch.tasks}},
          {"left_in_kafka", batch.left},
          {"rate_limit", batch.rate_limit > 0 ? Value(batch.rate_limit) : Value()}};
}

Table table_of(Result& result, const std::string& name, const std::deque<BatchRecord>& batches) {
  const std::size_t stride = std::max<std::size_t>(1, (batches.size() + most_batch_rows - 1) / most_batch_rows);
  Table table{name + ".batches"};
  for (std::size_t index = 0; index < batches.size(); index += stride)
    table.rows.push_back(row_of(index, batches[index]));
  if (stride > 1)
    result.warnings.push_back(fmt::format("{} shows one batch in {}; the metrics cover all", table.name, stride));
  return table;
}

}  // namespace

void add_spark(Result& result, const std::string& name, const SparkStats& stats, audit::Schedule schedule, Instant now,
               Fields own) {
  Duration longest_wait{};
  Duration longest_total{};
  Duration longest_processing{};
  double processing = 0;
  double total = 0;
  int averaged = 0;
  bool any_ended = false;
  for (const BatchRecord& batch : stats.batches) {
    if (batch.submitted == never) continue;
    // A batch that has not started or ended has been delayed for this long at least.
    longest_wait = std::max(longest_wait, std::min(batch.started, now) - batch.submitted);
    longest_total = std::max(longest_total, std::min(batch.ended, now) - batch.submitted);
    if (!batch.is_complete()) continue;
    any_ended = true;
    longest_processing = std::max(longest_processing, batch.processing_time());
    if (batch.time <= Instant{schedule.warmup} || batch.time > Instant{schedule.duration}) continue;
    processing += to_seconds(batch.processing_time());
    total += to_seconds(batch.total_delay());
    ++averaged;
  }
  const auto mean = [averaged](double sum) { return averaged > 0 ? Value(sum / averaged) : Value(); };
  own.insert(own.end(), {{"scheduling_delay_max", seconds_if(!stats.batches.empty(), longest_wait)},
                         {"processing_time_mean", mean(processing)},
                         {"processing_time_max", seconds_if(any_ended, longest_processing)},
                         {"total_delay_mean", mean(total)},
                         {"total_delay_max", seconds_if(!stats.batches.empty(), longest_total)},
                         {"task_failures", stats.task_failures},
                         {"executors_lost", stats.executors_lost},
                         {"recomputed", stats.recomputed},
                         {"spilled", stats.spilled}});
  add_metrics(result, MetricOwner::spark, name, own);
  result.tables.push_back(table_of(result, name, stats.batches));
}

}  // namespace mirrorlab::figures
