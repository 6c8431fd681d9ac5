#include "testbed/figures/timeline.hpp"

#include <algorithm>

namespace mirrorlab::figures {
namespace {

constexpr int most_rows = 4000;

}  // namespace

Timeline::Timeline(const Scenario& scenario, std::function<Gauges(Instant)> gauges)
    : scenario_(scenario),
      gauges_(std::move(gauges)),
      period_(std::chrono::ceil<std::chrono::seconds>((scenario.duration + scenario.drain) / most_rows + 1ns)),
      at_last_row_(scenario.pipelines.size()),
      peaks_(scenario.pipelines.size()) {}

void Timeline::add(Instant now, const std::vector<audit::Reading>& readings, bool last) {
  for (std::size_t index = 0; index < readings.size(); ++index) {
    peaks_[index].lag = std::max(peaks_[index].lag, readings[index].lag);
    peaks_[index].rpo = std::max(peaks_[index].rpo, readings[index].rpo);
  }
  if (now == last_row_ || (now < last_row_ + period_ && !last)) return;
  add_row(now, readings);
  last_row_ = now;
  at_last_row_ = readings;
  peaks_.assign(readings.size(), {});
}

void Timeline::put(const std::string& owner, std::string_view name, double value) {
  if (column_ == series_.size())
    series_.push_back({owner.empty() ? std::string(name) : owner + "." + std::string(name)});
  series_[column_++].values.push_back(value);
}

void Timeline::add_row(Instant now, const std::vector<audit::Reading>& readings) {
  const Gauges gauges = gauges_(now);
  column_ = 0;
  put({}, "time", to_seconds(now));
  const double seconds = to_seconds(now - last_row_);
  for (std::size_t index = 0; index < readings.size(); ++index) {
    const std::string& name = scenario_.pipelines[index].name;
    const audit::Reading& before = at_last_row_[index];
    const auto records = static_cast<double>(readings[index].delivered - before.delivered);
    const double throughput = static_cast<double>(readings[index].delivered_bytes - before.delivered_bytes) / seconds;
    const double latency = records > 0 ? (readings[index].latency_sum - before.latency_sum) / records : NAN;
    put(name, "lag", static_cast<double>(peaks_[index].lag));
    put(name, "rpo", peaks_[index].rpo);
    put(name, "throughput", throughput);
    put(name, "latency", latency);
    put(name, "memory", gauges.pipelines[index].memory);
    for (const auto& [series, value] : gauges.pipelines[index].added) put(name, series, value);
    if (!std::holds_alternative<MirrorSpec>(scenario_.pipelines[index].spec)) continue;
    put(name, "byte-rate", throughput);
    put(name, "record-rate", records / seconds);
    put(name, "replication-latency-ms-avg", 1000 * latency);
    if (const auto measured = gauges.pipelines[index].measured_lag) put(name, "replication-records-lag", *measured);
  }
  for (std::size_t index = 0; index < gauges.clusters.size(); ++index) {
    const std::string& name = scenario_.clusters[index].name;
    put(name, "UnderReplicatedPartitions", gauges.clusters[index].under_replicated);
    put(name, "UnderMinIsrPartitionCount", gauges.clusters[index].under_min_isr);
    put(name, "OfflinePartitionsCount", gauges.clusters[index].offline);
    put(name, "smallest_isr", gauges.clusters[index].smallest_isr);
  }
}

}  // namespace mirrorlab::figures
