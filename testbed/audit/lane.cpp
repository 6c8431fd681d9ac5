#include "testbed/audit/lane.hpp"

#include <algorithm>

#include "base/prefetch.hpp"

namespace mirrorlab::audit {
namespace {

// How long until a quantity reaches its limit, if it goes on as it has.
std::optional<double> time_to_reach(double limit, const LineFit& fit, bool falling_behind) {
  if (fit.latest() > limit) return 0;
  if (!falling_behind || fit.slope() <= 0) return std::nullopt;
  return (limit - fit.latest()) / fit.slope();
}

}  // namespace

Lane::Lane(const LanePlan& plan, Schedule schedule, const Source& source, Group& task, Group& topic, Reading& whole)
    : source_(source),
      task_(task),
      topic_(topic),
      whole_(whole),
      schedule_(schedule),
      trend_(Window(schedule.duration)),
      plan_(plan) {}

void Lane::produced(Instant now, Count records) {
  for (auto* trend : {&trend_, &task_.trend, &topic_.trend}) trend->arrived(now, records);
  update_lag(now);
}

void Lane::committed(Instant now, const Stored& records) {
  source_.ranks().find(records.origin, [&](Count skipped, Interval ranks) {
    if (ranks.end > copies_.frontier()) note_age(now, rpo(now));
    const Interval late{ranks.first, std::min(ranks.end, copies_.frontier())};
    copies_.held().for_each_missing(
        late, [&](Interval gap) { note_age(now, now - source_.appends().at(gap.first).appended); });
    ever_delivered_.for_each_missing(ranks,
                                     [&](Interval fresh) { count_first_delivery(now, fresh, records.record_size); });
    ever_delivered_.add(ranks);
    copies_.add(records.offset + skipped, ranks);
    update_lag(now);
  });
}

void Lane::truncated(Instant now, Offset from) {
  note_age(now, rpo(now));
  copies_.truncate(from);
  update_lag(now);
}

void Lane::sample_trends(Instant now) {
  trend_.sample(now, lag_);
  age_.add(to_seconds(now), to_seconds(rpo(now)));
  const Bytes waiting = lag_ > 0 ? source_.appends().bytes() - oldest_.bytes_before : 0;
  waiting_bytes_.add(to_seconds(now), static_cast<double>(waiting));
}

void Lane::prefetch_parts() const {
  prefetch(source_);
  prefetch_back(copies_.held().parts());
  prefetch_back(ever_delivered_.parts());
}

void Lane::prefetch_source_parts() const {
  source_.appends().prefetch_ends();
  prefetch_back(source_.after_warmup().parts());
}

Tally Lane::tally(Instant now, const IntervalSet& reachable, bool task_is_steady) const {
  Tally tally{.partitions = 1,
              .produced = source_.ranks().count(),
              .delivered = copies_.held().size(),
              .duplicated = copies_.duplicated(),
              .reordered = copies_.reordered(),
              .rpo_max = to_seconds(std::max(rpo_max_, rpo(now))),
              .rpo_max_at = to_seconds(rpo(now) > rpo_max_ ? now : rpo_max_at_),
              .lag_growth = trend_.slope(),
              .arrivals = trend_.arrivals(),
              .time_to_loss = time_to_loss(task_is_steady)};
  for (const auto& part : reachable.parts()) tally.pending += part.size() - copies_.held().overlap(part);
  tally.lost = tally.produced - tally.delivered - tally.pending;
  const double measured = to_seconds(std::min(now.time_since_epoch(), schedule_.duration) - schedule_.warmup);
  if (measured > 0) {
    tally.throughput = static_cast<double>(throughput_bytes_) / measured;
    tally.offered = static_cast<double>(source_.offered()) / measured;
  }
  return tally;
}

void Lane::count_first_delivery(Instant now, Interval ranks, Bytes record_size) {
  whole_.delivered += ranks.size();
  whole_.delivered_bytes += ranks.size() * record_size;
  if (now > Instant{schedule_.warmup} && now <= Instant{schedule_.duration}) {
    throughput_bytes_ += ranks.size() * record_size;
  }
  source_.appends().for_each_stretch(ranks, [&](Stretch stretch) {
    if (stretch.ranks.first == oldest_rank_) stretch.first = oldest_.appended;
    if (stretch.ranks.size() == 1) stretch.last = stretch.first;
    const double mean = (to_seconds(now - stretch.first) + to_seconds(now - stretch.last)) / 2;
    whole_.latency_sum += mean * static_cast<double>(stretch.ranks.size());
    source_.after_warmup().for_each_present(stretch.ranks, [&](Interval counted) {
      const auto part = stretch.part(counted);
      for (auto* group : {&task_, &topic_})
        group->latency.add_evenly(now - part.first, now - part.last, counted.size());
    });
  });
}

void Lane::note_age(Instant now, Duration age) {
  if (age <= rpo_max_) return;
  rpo_max_ = age;
  rpo_max_at_ = now;
}

void Lane::update_lag(Instant now) {
  const Rank frontier = copies_.frontier();
  const Count lag = source_.ranks().count() - frontier;
  if (lag > 0 && frontier != oldest_rank_) {
    oldest_ = source_.appends().at(frontier);
    oldest_rank_ = frontier;
  }
  const Count change = lag - lag_;
  trend_.moved(now, lag_, lag);
  for (auto* group : {&task_, &topic_}) {
    group->trend.moved(now, group->lag, group->lag + change);
    group->lag += change;
    group->lag_max = std::max(group->lag_max, group->lag);
  }
  whole_.lag += change;
  lag_ = lag;
}

std::optional<double> Lane::time_to_loss(bool task_is_steady) const {
  // Records can grow older while no more of them wait, as when the load has dropped or ended.
  const Window window(schedule_.duration);
  const bool ageing =
      age_.latest() > to_seconds(window.end - window.watch_from) && age_.slope() >= LagTrend::tolerated_share;
  const bool behind = ageing || !task_is_steady || !trend_.steady();
  std::optional<double> by_age;
  std::optional<double> by_size;
  if (plan_.retention && *plan_.retention >= 0s && *plan_.retention < forever)
    by_age = time_to_reach(to_seconds(*plan_.retention), age_, behind);
  if (plan_.retention_bytes.value_or(-1) >= 0)
    by_size = time_to_reach(static_cast<double>(*plan_.retention_bytes), waiting_bytes_, behind);
  if (by_age && by_size) return std::min(*by_age, *by_size);
  return by_age ? by_age : by_size;
}

}  // namespace mirrorlab::audit
