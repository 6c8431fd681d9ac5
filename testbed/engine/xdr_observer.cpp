#include "testbed/engine/xdr_observer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "experiment/metrics.hpp"
#include "testbed/engine/probes.hpp"

namespace mirrorlab::engine {
namespace {

using Readings = XdrObserver::Readings;

constexpr Duration notable_timelag = 1s;

constexpr auto node_counters = std::to_array<std::pair<std::string_view, Count XdrCounters::*>>({
    {"xdr_read_success", &XdrCounters::reads},
    {"xdr_hotkey_skip", &XdrCounters::hotkey_skips},
    {"xdr_hotkey_fetch", &XdrCounters::hotkey_fetches},
    {"xdr_queue_overflow_error", &XdrCounters::queue_overflows},
    {"dlog_logged", &XdrCounters::logged},
    {"dlog_relogged", &XdrCounters::relogged},
    {"dlog_processed_main", &XdrCounters::processed_main},
    {"dlog_processed_replica", &XdrCounters::processed_replica},
    {"dlog_processed_link_down", &XdrCounters::processed_link_down},
    {"dlog_overwritten_error", &XdrCounters::overwritten},
});

constexpr auto ship_counters = std::to_array<std::pair<std::string_view, Count XdrShipCounters::*>>({
    {"xdr_ship_success", &XdrShipCounters::success},
    {"xdr_ship_bytes", &XdrShipCounters::bytes},
    {"xdr_ship_source_error", &XdrShipCounters::source_errors},
    {"xdr_ship_destination_error", &XdrShipCounters::destination_errors},
});

double real(Count count) { return static_cast<double>(count); }

Count over_destinations(const XdrCounters& counters, Count XdrShipCounters::*counter) {
  Count sum = 0;
  for (const XdrShipCounters& ships : counters.ships) sum += ships.*counter;
  return sum;
}

double throttled_share(const XdrCounters& from, const XdrCounters& to) {
  double worst = 0;
  for (std::size_t index = 0; index < to.ships.size(); ++index) {
    const Count sent = to.ships[index].sent - from.ships[index].sent;
    if (sent > 0) worst = std::max(worst, ratio(to.ships[index].throttled - from.ships[index].throttled, sent));
  }
  return worst;
}

// To any one destination.
Count most_shipped(const XdrCounters& from, const XdrCounters& to) {
  Count most = 0;
  for (std::size_t index = 0; index < to.ships.size(); ++index)
    most = std::max(most, to.ships[index].success - from.ships[index].success);
  return most;
}

Readings readings_of(const XdrGauges& gauges, const XdrSource& source) {
  return {{"xdr_timelag", to_seconds(gauges.timelag)},
          {"xdr_read_reqq_used", real(gauges.requests)},
          {"xdr_read_reqq_used_pct",
           100 * ratio(gauges.requests, source.assumptions.request_queue * source.config.read_threads)},
          {"xdr_read_txnq_used", real(gauges.reads_in_flight)},
          {"xdr_read_txnq_used_pct", 100 * ratio(gauges.reads_in_flight, settings::aerospike::most_reads_in_flight)},
          {"xdr_read_respq_used", real(gauges.responses)},
          {"xdr_read_latency_avg", 1000 * to_seconds(gauges.read_latency)},
          {"xdr_ship_outstanding_objects", real(gauges.outstanding)},
          {"xdr_ship_inflight_objects", real(gauges.ships_in_flight)},
          {"xdr_ship_latency_avg", 1000 * to_seconds(gauges.ship_latency)},
          {"xdr_active_failed_node_sessions", real(gauges.failed_node_sessions)},
          {"xdr_active_link_down_sessions", real(gauges.link_down_sessions)},
          {"dlog_used_objects", real(gauges.log_used)}};
}

void raise(Readings& peaks, const Readings& readings) {
  for (std::size_t index = 0; index < peaks.size(); ++index)
    peaks[index].second = std::max(peaks[index].second, readings[index].second);
}

// Adds the log's free share, and the counters summed over the nodes.
Readings completed(Readings peaks, const XdrSource& source, const std::deque<xdr::Node>& nodes) {
  peaks.emplace_back("dlog_free_pct", 100 * (1 - peaks.back().second / real(source.digestlog_entries())));
  for (const auto& [name, counter] : node_counters) {
    peaks.emplace_back(name, 0);
    for (const xdr::Node& node : nodes) peaks.back().second += real(node.counters().*counter);
  }
  for (const auto& [name, counter] : ship_counters) {
    peaks.emplace_back(name, 0);
    for (const xdr::Node& node : nodes) peaks.back().second += real(over_destinations(node.counters(), counter));
  }
  return peaks;
}

}  // namespace

XdrObserver::XdrObserver(models::World& world, const Scenario& scenario, const Pipeline& pipeline,
                         xdr::Cluster& cluster)
    : world_(world),
      scenario_(scenario),
      source_(*std::get<XdrSpec>(pipeline.spec).source),
      cluster_(cluster),
      window_(scenario.duration),
      random_(world.random.fork("observer " + pipeline.name)),
      peaks_(readings_of({}, source_)),
      row_peaks_(peaks_),
      holdup_timer_(world.loop, [this] { charge_holdups(); }) {
  for (const xdr::Node& node : cluster.nodes()) {
    const Mark start{{}, node.counters()};
    watches_.push_back(
        {.warmup = start, .last_quarter = start, .loads_end = start, .last_row = start, .last_sample = start});
  }
  holdup_timer_.set(Instant{scenario.warmup});
}

// At random moments, as a profiler samples: fixed ones would fall in step with the ticks of the load.
void XdrObserver::charge_holdups() {
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    const xdr::Node& node = cluster_.nodes()[index];
    const Count waiting = node.backlog();
    const XdrHoldup holdup = waiting > 0 ? node.holdup() : XdrHoldup{};
    if (holdup.limit != XdrLimit::none) watches_[index].holdups[holdup] += real(waiting);
  }
  const Duration mean_gap = std::clamp<Duration>((scenario_.duration - scenario_.warmup) / 1000, 1ms, 100ms);
  const Instant next = world_.now() + random_.between(mean_gap / 2, mean_gap * 3 / 2);
  if (next <= window_.end) holdup_timer_.set(next);
}

void XdrObserver::sample() {
  const Instant now = world_.now();
  double throughput = 0;
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    xdr::Node& node = cluster_.nodes()[index];
    const XdrGauges gauges = node.gauges();
    raise(row_peaks_, readings_of(gauges, source_));
    follow(watches_[index], node, gauges);
    const auto& moments = watches_[index].last_second;
    row_cpu_ = std::max(row_cpu_, to_seconds(moments.back().cpu - moments.front().cpu) / node.host().cpu.cores());
    throughput += real(moments.back().shipped - moments.front().shipped);
  }
  raise(peaks_, row_peaks_);
  cpu_peak_ = std::max(cpu_peak_, row_cpu_);
  if (now >= Instant{scenario_.warmup}) throughput_peak_ = std::max(throughput_peak_, throughput);
  if (now <= window_.start) {
    shed_before_ = shed();
    no_node_before_ = cluster_.found_no_node();
  }
  if (now <= window_.end) {
    shed_after_ = shed();
    no_node_after_ = cluster_.found_no_node();
  }
}

void XdrObserver::follow(Watch& watch, xdr::Node& node, const XdrGauges& gauges) {
  const Instant now = world_.now();
  watch.last_second.push_back(
      {node.host().cpu.busy_time(), over_destinations(node.counters(), &XdrShipCounters::success)});
  if (watch.last_second.size() > samples_a_second + 1) watch.last_second.pop_front();
  if (now <= Instant{scenario_.warmup}) watch.warmup = {now, node.counters()};
  if (now <= window_.start) watch.last_quarter = {now, node.counters()};
  if (now <= window_.end) watch.loads_end = {now, node.counters()};
  const Mark before = std::exchange(watch.last_sample, {now, node.counters()});
  if (now > Instant{scenario_.warmup} && gauges.timelag >= notable_timelag) {
    explain::XdrStint& stint = watch.stints[node.holdup()];
    stint.seconds += to_seconds(now - before.at);
    stint.shipped += most_shipped(before.counters, node.counters());
  }
  if (!window_.holds(now)) return;
  watch.log_needed.add(to_seconds(now), real(gauges.log_needed));
  if (now < window_.start + window_.length() / 4) watch.most_needed = std::max(watch.most_needed, gauges.log_needed);
  if (now > window_.end - window_.length() / 4) watch.least_needed = std::min(watch.least_needed, gauges.log_needed);
}

Count XdrObserver::shed() const {
  Count writes = cluster_.refused() - cluster_.found_no_node();
  for (const xdr::Node& node : cluster_.nodes())
    writes += node.counters().queue_overflows + node.counters().overwritten_unread;
  return writes;
}

double XdrObserver::active_share(const Mark& from, const Mark& to) const {
  const double available = to_seconds(to.at - from.at) * real(source_.config.read_threads);
  return available > 0 ? to_seconds(to.counters.read_threads_active - from.counters.read_threads_active) / available
                       : 0;
}

Readings XdrObserver::take_row() {
  double active = 0;
  double throttled = 0;
  double throughput = 0;
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    const Mark now{world_.now(), cluster_.nodes()[index].counters()};
    const Mark before = std::exchange(watches_[index].last_row, now);
    active = std::max(active, active_share(before, now));
    throttled = std::max(throttled, throttled_share(before.counters, now.counters));
    const Count shipped = over_destinations(now.counters, &XdrShipCounters::success) -
                          over_destinations(before.counters, &XdrShipCounters::success);
    if (shipped > 0) throughput += real(shipped) / to_seconds(now.at - before.at);
  }
  Readings row = completed(std::exchange(row_peaks_, readings_of({}, source_)), source_, cluster_.nodes());
  row.insert(row.end(), {{"xdr_read_active_avg_pct", 100 * active},
                         {"dc_ship_idle_avg_pct", 100 * throttled},
                         {"xdr_throughput", throughput},
                         {"cpu", std::exchange(row_cpu_, 0)}});
  return row;
}

Fields XdrObserver::metrics() const {
  double active = 0;
  double throttled = 0;
  XdrGauges between_samples;
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    const Watch& watch = watches_[index];
    active = std::max(active, active_share(watch.warmup, watch.loads_end));
    throttled = std::max(throttled, throttled_share(watch.warmup.counters, watch.loads_end.counters));
    between_samples.reads_in_flight =
        std::max(between_samples.reads_in_flight, cluster_.nodes()[index].counters().most_reads_in_flight);
  }
  Readings peaks = peaks_;
  raise(peaks, readings_of(between_samples, source_));
  Fields fields{{"xdr_read_active_avg_pct", 100 * active},
                {"dc_ship_idle_avg_pct", 100 * throttled},
                {"xdr_throughput", throughput_peak_}};
  for (const auto& [name, value] : completed(peaks, source_, cluster_.nodes())) {
    const MetricUnit unit = find_metric(MetricOwner::xdr, name)->unit;
    const bool is_whole = unit == MetricUnit::count || unit == MetricUnit::bytes;
    fields.emplace_back(name, is_whole ? Value(Count{std::llround(value)}) : Value(value));
  }
  return fields;
}

explain::XdrOutcome XdrObserver::outcome() const {
  explain::XdrOutcome outcome{.unwritten = cluster_.refused(),
                              .sheds_load = shed_after_ > shed_before_,
                              .was_down = no_node_after_ > no_node_before_,
                              .switched_off = source_.config.switched_off.has_value()};
  for (std::size_t index = 0; index < watches_.size(); ++index) {
    const Watch& watch = watches_[index];
    const auto rate = [&](Count XdrCounters::*counter) {
      const double seconds = to_seconds(watch.loads_end.at - watch.last_quarter.at);
      return seconds > 0 ? real(watch.loads_end.counters.*counter - watch.last_quarter.counters.*counter) / seconds : 0;
    };
    const double growth = watch.log_needed.slope();
    // A ripple can give a line a slope, but it cannot lift the last samples clear of the first.
    const bool grows = growth > audit::LagTrend::tolerated_share * rate(&XdrCounters::logged) &&
                       watch.least_needed > watch.most_needed;
    outcome.nodes.push_back({.counters = cluster_.nodes()[index].counters(),
                             .holdups = watch.holdups,
                             .stints = watch.stints,
                             .active_share = active_share(watch.warmup, watch.loads_end),
                             .writes = rate(&XdrCounters::mastered),
                             .processed = rate(&XdrCounters::processed_main) + rate(&XdrCounters::processed_replica) +
                                          rate(&XdrCounters::processed_link_down),
                             .reads = rate(&XdrCounters::reads),
                             .log_growth = growth,
                             .log_is_steady = !grows,
                             .log_needed = std::llround(watch.log_needed.latest())});
  }
  return outcome;
}

}  // namespace mirrorlab::engine
