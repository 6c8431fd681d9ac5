#include "testbed/audit/write_audit.hpp"

#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "testbed/audit/tally.hpp"

namespace mirrorlab::audit {
namespace {

// Beyond this many versions at once, their latencies are spread evenly between the first and the last.
constexpr std::int64_t most_versions_timed_singly = 8;

// Returns how many writes that covers anew.
Count raise(StepMap& map, Interval keys, std::int64_t version) {
  Count writes = 0;
  map.update(keys, [&](Interval part, std::int64_t had) {
    writes += part.size() * std::max<std::int64_t>(version - had, 0);
    return std::max(had, version);
  });
  return writes;
}

void note_age(Tally& tally, Instant now, Duration age) {
  if (to_seconds(age) <= tally.rpo_max) return;
  tally.rpo_max = to_seconds(age);
  tally.rpo_max_at = to_seconds(now);
}

}  // namespace

Count WriteAudit::Stream::oldest_waiting() const {
  Count oldest = produced;
  settled.for_each({0, spec.keys}, [&](Interval keys, std::int64_t version) {
    oldest = std::min(oldest, spec.writes_of({keys.first, keys.first}, version + 1).first);
  });
  return oldest;
}

WriteAudit::WriteAudit(const std::vector<KeyStream>& streams, int nodes, int destinations, Schedule schedule)
    : schedule_(schedule), homes_(nodes, Home(schedule.duration)), destinations_(destinations) {
  for (const KeyStream& spec : streams) streams_.push_back({.spec = spec, .held = std::vector<StepMap>(destinations)});
}

void WriteAudit::written(Instant now, int stream, Count count, Instant first, Instant last) {
  Stream& own = streams_[stream];
  Home& home = homes_[own.spec.home];
  own.appends.add({{own.produced, own.produced + count}, first, last}, own.spec.record_size);
  own.produced += count;
  if (own.appends.crowded()) own.appends.coarsen(now, own.oldest_waiting());
  if (now < Instant{schedule_.warmup}) own.before_warmup = own.produced;
  if (is_measured(now)) home.tally.offered += static_cast<double>(count * own.spec.record_size);
  home.tally.produced += count;
  home.trend.arrived(now, count);
  move_lag(now, home, count);
}

void WriteAudit::stored(Instant now, int destination, const Versions& versions) {
  Stream& stream = streams_[versions.stream];
  ensure(versions.version > 0 && stream.spec.writes_of(versions.keys, versions.version).end <= stream.produced,
         "a destination stores only what was written");
  DestinationTally& tally = destinations_[destination];
  Tally& home = homes_[stream.spec.home].tally;
  stream.held[destination].for_each(versions.keys, [&](Interval keys, std::int64_t had) {
    if (had == versions.version) {
      tally.duplicated += keys.size();
      home.duplicated += keys.size();
    } else if (had > versions.version) {
      tally.reordered += keys.size();
      home.reordered += keys.size();
    }
  });
  const Count writes = raise(stream.held[destination], versions.keys, versions.version);
  tally.delivered += writes;
  if (is_measured(now)) tally.throughput += static_cast<double>(writes * stream.spec.record_size);
  if (writes > 0) deliver_if_everywhere(now, stream, versions.keys, versions.version, 0);
}

void WriteAudit::deliver_if_everywhere(Instant now, Stream& stream, Interval keys, std::int64_t version,
                                       std::size_t destination) {
  if (destination == stream.held.size()) return deliver(now, stream, keys, version);
  stream.held[destination].for_each(keys, [&](Interval part, std::int64_t has) {
    if (has > 0) deliver_if_everywhere(now, stream, part, std::min(version, has), destination + 1);
  });
}

void WriteAudit::deliver(Instant now, Stream& stream, Interval keys, std::int64_t version) {
  stream.delivered.update(keys, [&](Interval part, std::int64_t had) {
    const std::int64_t step = version - had > most_versions_timed_singly ? version - had : 1;
    for (auto next = had + 1; next <= version; next += step) {
      const Interval span{stream.spec.writes_of(part, next).first, stream.spec.writes_of(part, next + step - 1).end};
      time_delivery(now, stream, span, part.size() * step);
    }
    return std::max(had, version);
  });
  settle(now, stream, keys, version);
  // A lost record ages until a later one arrives.
  const Count before =
      std::exchange(stream.frontier, std::max(stream.frontier, stream.spec.writes_of(keys, version).end));
  stream.abandoned.for_each_present({before, stream.frontier},
                                    [&](Interval writes) { write_off(now, stream, writes); });
}

// `count` writes, spread evenly over `span`, are delivered.
void WriteAudit::time_delivery(Instant now, const Stream& stream, Interval span, Count count) {
  Home& home = homes_[stream.spec.home];
  const Bytes size = count * stream.spec.record_size;
  home.tally.delivered += count;
  if (is_measured(now)) home.tally.throughput += static_cast<double>(size);
  reading_.delivered += count;
  reading_.delivered_bytes += size;
  const auto before = [&](Count write) {
    return std::llround(ratio(count, span.size()) * static_cast<double>(write - span.first));
  };
  stream.appends.for_each_stretch(span, [&](const Stretch& stretch) {
    note_age(home.tally, now, now - stretch.first);
    const double mean = (to_seconds(now - stretch.first) + to_seconds(now - stretch.last)) / 2;
    reading_.latency_sum += mean * static_cast<double>(before(stretch.ranks.end) - before(stretch.ranks.first));
    const Interval counted{std::max(stretch.ranks.first, stream.before_warmup), stretch.ranks.end};
    if (counted.size() <= 0 || before(counted.end) == before(counted.first)) return;
    const Stretch part = stretch.part(counted);
    home.latency.add_evenly(now - part.first, now - part.last, before(counted.end) - before(counted.first));
  });
}

void WriteAudit::abandoned(Instant now, int stream, Interval writes) {
  Stream& own = streams_[stream];
  write_off(now, own, {writes.first, std::min(writes.end, own.frontier)});
  if (writes.end > own.frontier) own.abandoned.add(writes);
}

void WriteAudit::write_off(Instant now, Stream& stream, Interval writes) {
  stream.spec.for_each_version(writes,
                               [&](Interval keys, std::int64_t version) { settle(now, stream, keys, version); });
}

void WriteAudit::settle(Instant now, Stream& stream, Interval keys, std::int64_t version) {
  move_lag(now, homes_[stream.spec.home], -raise(stream.settled, keys, version));
}

void WriteAudit::move_lag(Instant now, Home& home, Count change) {
  home.trend.moved(now, home.lag, home.lag + change);
  home.lag += change;
  home.tally.lag_max = std::max(home.tally.lag_max, home.lag);
  reading_.lag += change;
  lag_max_ = std::max(lag_max_, reading_.lag);
}

Reading WriteAudit::sample(Instant now) {
  Duration rpo{};
  for (const Stream& stream : streams_) {
    const Count oldest = stream.oldest_waiting();
    if (oldest == stream.produced) continue;
    const Duration age = now - stream.appends.at(oldest).appended;
    note_age(homes_[stream.spec.home].tally, now, age);
    rpo = std::max(rpo, age);
  }
  if (Window(schedule_.duration).holds(now)) {
    for (Home& home : homes_) home.trend.sample(now, home.lag);
  }
  samples_.push_back({now, rpo});
  reading_.rpo = to_seconds(rpo);
  return reading_;
}

Findings WriteAudit::conclude(Instant now, const std::function<void(const VisitVersions&)>& for_each_owed,
                              std::optional<FaultWindow> faults) const {
  Findings findings;
  for (const Home& home : homes_) findings.tasks.push_back(home.tally);
  std::vector<StepMap> reachable;
  for (const Stream& stream : streams_) reachable.push_back(stream.delivered);
  for_each_owed([&](const Versions& owed) {
    findings.tasks[streams_[owed.stream].spec.home].pending += raise(reachable[owed.stream], owed.keys, owed.version);
  });

  Histogram latency;
  for (std::size_t node = 0; node < homes_.size(); ++node) {
    const Home& home = homes_[node];
    Tally& tally = findings.tasks[node];
    tally.lost = tally.produced - tally.delivered - tally.pending;
    tally.throughput = per_second(now, tally.throughput);
    tally.offered = per_second(now, tally.offered);
    tally.lag_growth = home.trend.slope();
    tally.arrivals = home.trend.arrivals();
    tally.lag_is_steady = home.trend.steady() && !(faults && home.trend.grew_after(faults->last_end));
    set_latency(tally, home.latency);
    latency.merge(home.latency);
    add_part(findings.total, tally);
    findings.total.lag_is_steady = findings.total.lag_is_steady && tally.lag_is_steady;
  }
  set_latency(findings.total, latency);
  findings.total.lag_max = lag_max_;
  const bool at_its_worst = reading_.lag > 0 && reading_.rpo >= findings.total.rpo_max;
  if (faults && !at_its_worst) {
    if (const auto took = recovery_time(samples_, *faults, reading_.lag == 0))
      findings.recovery_time = to_seconds(*took);
  }
  return findings;
}

std::vector<DestinationTally> WriteAudit::destinations(Instant now) const {
  auto tallies = destinations_;
  for (DestinationTally& tally : tallies) tally.throughput = per_second(now, tally.throughput);
  return tallies;
}

bool WriteAudit::is_measured(Instant now) const {
  return now > Instant{schedule_.warmup} && now <= Instant{schedule_.duration};
}

double WriteAudit::per_second(Instant now, double sum) const {
  const double seconds = to_seconds(std::min(now.time_since_epoch(), schedule_.duration) - schedule_.warmup);
  return seconds > 0 ? sum / seconds : 0;
}

}  // namespace mirrorlab::audit
