#include "experiment/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "base/format.hpp"

namespace mirrorlab {
namespace {

using Unit = MetricUnit;

constexpr auto pipeline_metrics = std::to_array<Metric>({
    {"produced", Unit::count, "Distinct records that the source took in"},
    {"delivered", Unit::count, "Distinct records committed on the target and not truncated"},
    {"pending", Unit::count, "Records that can still be copied from the last commit"},
    {"lost", Unit::count, "Records that will never arrive"},
    {"duplicated", Unit::count, "Extra copies on the target"},
    {"reordered", Unit::count, "Records whose first copy lies after that of a later record of their partition"},
    {"records_skipped", Unit::count, "Records dropped after a failed send, under errors.tolerance=all"},
    {"batches_retried", Unit::count, "Batches that a producer sent again"},
    {"failures", Unit::count, "Tasks or subscriptions ended by an error"},
    {"first_failure_at", Unit::seconds, "When the first of them ended"},
    {"first_failure_cause", Unit::word, "The limit that it ran into"},
    {"restarts", Unit::count, "Times that a task or subscription started again"},
    {"commit_failures", Unit::count, "Offset commits that failed"},
    {"commit_duration_max", Unit::seconds, "The longest offset commit"},
    {"offered", Unit::bytes_per_second, "Uncompressed payload that the source took in, between warmup and duration"},
    {"throughput", Unit::bytes_per_second, "Uncompressed payload first delivered, between warmup and duration"},
    {"latency_p50", Unit::seconds, "Median time from the source's append to the target's first commit"},
    {"latency_p99", Unit::seconds, "The 99th percentile of that time"},
    {"latency_max", Unit::seconds, "The longest such time"},
    {"lag_max", Unit::count, "The most records waiting at once"},
    {"rpo_max", Unit::seconds, "The greatest age of the oldest waiting record"},
    {"lag_growth", Unit::records_per_second, "The slope of lag over the last quarter of duration"},
    {"keeps_up", Unit::flag, "No task is failed, and each task's lag grows by under 1% of its arrivals"},
    {"recovery_time", Unit::seconds, "From the last fault's end until RPO is back to what it was before the first"},
    {"drain_time", Unit::seconds, "From duration until nothing waits"},
    {"time_to_loss", Unit::seconds, "Projected time until retention overtakes the worst partition"},
    {"tasks_used", Unit::count, "Tasks that have partitions to copy"},
    {"memory_peak", Unit::bytes, "The busiest worker's largest live heap"},
    {"cpu_peak", Unit::share, "The busiest worker's largest share of its cores over 1 s"},
    {"gc_time", Unit::seconds, "Time spent in garbage-collection pauses"},
    {"bottleneck", Unit::word, "none if it keeps up, else what held the worst task up the longest"},
});

constexpr auto cluster_metrics = std::to_array<Metric>({
    {"leader_changes", Unit::count, "Changes of leader, by partition, in users' topics"},
    {"isr_shrinks", Unit::count, "Times that a partition's in-sync set shrank"},
    {"isr_expands", Unit::count, "Times that a partition's in-sync set grew"},
    {"truncated", Unit::count, "Records removed from a log by truncation"},
    {"unwritten", Unit::count, "Records of its loads that had waited over a second to be written when the run ended"},
    {"under_min_isr_time", Unit::seconds, "Time with any partition below min.insync.replicas"},
    {"offline_time", Unit::seconds, "Time with any partition leaderless"},
    {"purgatory_memory_peak", Unit::bytes, "The most memory that a broker's waiting requests held"},
});

constexpr auto spark_metrics = std::to_array<Metric>({
    {"scheduling_delay_max", Unit::seconds, "The longest that a batch waited for its first job to start"},
    {"processing_time_mean", Unit::seconds, "Mean time from a batch's first job starting to its last one ending"},
    {"processing_time_max", Unit::seconds, "The longest such time"},
    {"total_delay_mean", Unit::seconds, "Mean time from a batch's submission to its end"},
    {"total_delay_max", Unit::seconds, "The longest such time"},
    {"stable", Unit::flag, "Batches do not pile up on the driver, whether or not records pile up in Kafka"},
    {"slots", Unit::count, "Tasks that can run at once, once receivers have their cores"},
    {"task_failures", Unit::count, "Attempts of Spark tasks that failed"},
    {"executors_lost", Unit::count, "Times that the driver lost an executor"},
    {"recomputed", Unit::count, "Cached partitions that were gone when a job wanted them"},
    {"spilled", Unit::bytes, "Received blocks that went from memory to disk"},
});

constexpr auto xdr_metrics = std::to_array<Metric>({
    {"more_read_threads_help", Unit::flag, "More xdr-read-threads would raise its rate, or clear a backlog sooner"},
    {"unwritten", Unit::count, "Clients' writes that were refused, by stop-writes or for want of a node"},
    {"xdr_timelag", Unit::seconds, "The greatest age of the oldest entry that XDR had not yet tried to ship"},
    {"xdr_throughput", Unit::records_per_second,
     "The most shipped in a second after warmup, by all nodes to all destinations"},
    {"xdr_read_active_avg_pct", Unit::percent,
     "The busiest node's mean activity of read threads, between warmup and duration"},
    {"xdr_read_reqq_used", Unit::count, "The most digests in a node's read request queues"},
    {"xdr_read_reqq_used_pct", Unit::percent, "The same, of what they hold"},
    {"xdr_read_txnq_used", Unit::count, "The most local reads in flight on a node"},
    {"xdr_read_txnq_used_pct", Unit::percent, "The same, of 10,000"},
    {"xdr_read_respq_used", Unit::count, "The most records on a node that were read and waited to be shipped"},
    {"xdr_read_latency_avg", Unit::milliseconds, "The peak time of a local read"},
    {"xdr_read_success", Unit::count, "Local reads"},
    {"xdr_hotkey_skip", Unit::count, "Digests found in the hot-key cache and skipped"},
    {"xdr_hotkey_fetch", Unit::count, "Dirty keys shipped when their time in the cache was up"},
    {"xdr_ship_outstanding_objects", Unit::count, "The most entries that a node had yet to process"},
    {"xdr_ship_inflight_objects", Unit::count, "The most records unanswered between a node and a destination"},
    {"xdr_ship_latency_avg", Unit::milliseconds, "The peak of the moving mean time until a destination answers"},
    {"xdr_ship_success", Unit::count, "Records shipped, counted once for each destination"},
    {"xdr_ship_bytes", Unit::bytes, "Their size on the wire"},
    {"xdr_ship_source_error", Unit::count, "Records that timed out"},
    {"xdr_ship_destination_error", Unit::count, "Records that an overloaded destination refused"},
    {"dc_ship_idle_avg_pct", Unit::percent,
     "Records that were throttled between warmup and duration, for the worst node and destination"},
    {"xdr_active_failed_node_sessions", Unit::count, "The most passes over a log at once for failed nodes"},
    {"xdr_active_link_down_sessions", Unit::count, "The most window shippers at once on a node"},
    {"xdr_queue_overflow_error", Unit::count, "Entries dropped before they reached a digest log"},
    {"dlog_logged", Unit::count, "Entries for clients' writes, on masters and replicas"},
    {"dlog_relogged", Unit::count, "Entries logged again after a failed ship"},
    {"dlog_processed_main", Unit::count, "Entries that read threads handled for their own node"},
    {"dlog_processed_replica", Unit::count, "Those that they handled for a failed node"},
    {"dlog_processed_link_down", Unit::count, "Those that they handled for a destination that had been down"},
    {"dlog_used_objects", Unit::count, "The most entries in a digest log"},
    {"dlog_free_pct", Unit::percent, "The least of a digest log that was free"},
    {"dlog_overwritten_error", Unit::count, "Entries overwritten before they were reclaimed"},
});

std::vector<Metric> topic_row_metrics() {
  std::vector<Metric> metrics{{"partitions", Unit::count, "Partitions copied"}};
  for (const auto* name :
       {"produced", "delivered", "pending", "lost", "duplicated", "reordered", "throughput", "latency_p50",
        "latency_p99", "latency_max", "lag_max", "rpo_max", "lag_growth", "time_to_loss"}) {
    metrics.push_back(*std::ranges::find(pipeline_metrics, name, &Metric::name));
  }
  return metrics;
}

std::string format_plain(double number) {
  const bool whole = number == std::floor(number) || std::abs(number) >= 100;
  if (whole && std::abs(number) < 1e18) return format_count(std::llround(number));
  return fmt::format("{:.3g}", number);
}

MetricUnit unit_of(std::string_view path) {
  const auto name = path.substr(path.rfind('.') + 1);
  for (const auto owner : {MetricOwner::pipeline, MetricOwner::cluster, MetricOwner::spark, MetricOwner::xdr}) {
    if (const auto* metric = find_metric(owner, name)) return metric->unit;
  }
  return Unit::count;
}

}  // namespace

std::span<const Metric> metrics_of(MetricOwner owner) {
  if (owner == MetricOwner::pipeline) return pipeline_metrics;
  if (owner == MetricOwner::cluster) return cluster_metrics;
  if (owner == MetricOwner::spark) return spark_metrics;
  if (owner == MetricOwner::xdr) return xdr_metrics;
  static const auto topic_row = topic_row_metrics();
  return topic_row;
}

const Metric* find_metric(MetricOwner owner, std::string_view name) {
  const auto metrics = metrics_of(owner);
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found == metrics.end() ? nullptr : &*found;
}

std::string format_in(MetricUnit unit, double number) {
  switch (unit) {
    case Unit::seconds: return format_seconds(number);
    case Unit::bytes: return format_bytes(number);
    case Unit::bytes_per_second: return format_rate(number);
    case Unit::records_per_second: return format_plain(std::round(number * 100) / 100) + " records/s";
    case Unit::share: return format_plain(number * 100) + "%";
    case Unit::percent: return format_plain(number) + "%";
    case Unit::milliseconds: return format_seconds(number / 1000);
    default: return format_plain(number);
  }
}

std::string format_metric(std::string_view path, const Value& value) {
  if (const auto* word = std::get_if<std::string>(&value)) return *word;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  const auto number = number_in(value);
  return number ? format_in(unit_of(path), *number) : "none";
}

}  // namespace mirrorlab
