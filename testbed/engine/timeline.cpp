#include "testbed/engine/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace mirrorlab::engine {
namespace {

constexpr int most_rows = 4000;

}  // namespace

Timeline::Timeline(Testbed& bed)
    : bed_(bed),
      period_(std::chrono::ceil<std::chrono::seconds>((bed.scenario.duration + bed.scenario.drain) / most_rows + 1ns)),
      at_last_row_(bed.pipelines.size()),
      peaks_(bed.pipelines.size()) {}

void Timeline::add(const std::vector<audit::Reading>& readings, bool last) {
  for (std::size_t index = 0; index < readings.size(); ++index) {
    peaks_[index].lag = std::max(peaks_[index].lag, readings[index].lag);
    peaks_[index].rpo = std::max(peaks_[index].rpo, readings[index].rpo);
  }
  if (bed_.now() == last_row_ || (bed_.now() < last_row_ + period_ && !last)) return;
  add_row(readings);
  last_row_ = bed_.now();
  at_last_row_ = readings;
  peaks_.assign(readings.size(), {});
}

void Timeline::put(const std::string& owner, std::string_view name, double value) {
  if (column_ == series_.size())
    series_.push_back({owner.empty() ? std::string(name) : owner + "." + std::string(name)});
  series_[column_++].values.push_back(value);
}

void Timeline::add_row(const std::vector<audit::Reading>& readings) {
  column_ = 0;
  put({}, "time", to_seconds(bed_.now()));
  const double seconds = to_seconds(bed_.now() - last_row_);
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const pipeline::Pipeline& pipeline = *bed_.pipelines[index];
    const std::string& name = pipeline.spec().name;
    const audit::Reading& before = at_last_row_[index];
    const auto records = static_cast<double>(readings[index].delivered - before.delivered);
    const double throughput = static_cast<double>(readings[index].delivered_bytes - before.delivered_bytes) / seconds;
    const double latency = records > 0 ? (readings[index].latency_sum - before.latency_sum) / records : NAN;
    put(name, "lag", static_cast<double>(peaks_[index].lag));
    put(name, "rpo", peaks_[index].rpo);
    put(name, "throughput", throughput);
    put(name, "latency", latency);
    put(name, "memory", static_cast<double>(pipeline.largest_heap()));
    if (!std::holds_alternative<MirrorSpec>(pipeline.spec().spec)) continue;
    put(name, "byte-rate", throughput);
    put(name, "record-rate", records / seconds);
    put(name, "replication-latency-ms-avg", 1000 * latency);
    if (!pipeline.core_config().lag_measurement) continue;
    // What SRM last measured, which stands still while a task is stuck.
    Count measured = 0;
    for (int task = 0; task < pipeline.tasks(); ++task) measured += pipeline.status(task).measured_lag.value_or(0);
    put(name, "replication-records-lag", static_cast<double>(measured));
  }
  for (const auto& cluster : bed_.clusters) {
    const std::string& name = cluster->spec().name;
    put(name, "UnderReplicatedPartitions", cluster->stats().under_replicated.partitions());
    put(name, "UnderMinIsrPartitionCount", cluster->stats().under_min_isr.partitions());
    put(name, "OfflinePartitionsCount", cluster->stats().offline.partitions());
  }
}

}  // namespace mirrorlab::engine
