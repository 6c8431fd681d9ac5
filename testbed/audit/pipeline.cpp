#include "testbed/audit/pipeline.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "testbed/audit/tally.hpp"

namespace mirrorlab::audit {
namespace {

template <typename Items>
auto& item(Items& items, int index) {
  ensure(index >= 0 && index < std::ssize(items), "the audit is told only of lanes, tasks and topics in its plan");
  return items[static_cast<std::size_t>(index)];
}

}  // namespace

Pipeline::Pipeline(const PipelinePlan& plan, Schedule schedule, const std::vector<const Source*>& sources)
    : window_(schedule.duration),
      tasks_(static_cast<std::size_t>(plan.tasks), Group(window_)),
      topics_(plan.topics.size(), Group(window_)) {
  lanes_.reserve(plan.lanes.size());
  for (const auto& lane : plan.lanes) {
    lanes_.emplace_back(lane, schedule, *sources[lanes_.size()], item(tasks_, lane.task), item(topics_, lane.topic),
                        reading_);
  }
}

Reading Pipeline::sample(Instant now) {
  if (window_.holds(now)) {
    for (auto& lane : lanes_) lane.sample_trends(now);
    for (auto& task : tasks_) task.trend.sample(now, task.lag);
    for (auto& topic : topics_) topic.trend.sample(now, topic.lag);
  }
  samples_.push_back({now, rpo(now)});
  reading_.rpo = to_seconds(samples_.back().rpo);
  return reading_;
}

Findings Pipeline::conclude(Instant now, const std::vector<Outstanding>& outstanding,
                            std::optional<FaultWindow> faults) const {
  Findings findings{.tasks = begin_tallies(tasks_, &LanePlan::task),
                    .topics = begin_tallies(topics_, &LanePlan::topic)};
  const auto reachable = ranks_by_lane(outstanding);
  for (std::size_t index = 0; index < lanes_.size(); ++index) {
    const auto& lane = lanes_[index];
    auto& task = item(findings.tasks, lane.plan().task);
    const auto tally = lane.tally(now, reachable[index], task.lag_is_steady);
    for (auto* sum : {&findings.total, &task, &item(findings.topics, lane.plan().topic)}) add_part(*sum, tally);
  }

  for (std::size_t index = 0; index < tasks_.size(); ++index) {
    Tally& task = findings.tasks[index];
    // Skipping what retention has deleted flattens the lag of a task that is far too slow.
    const bool overtaken = task.lost > 0 && task.time_to_loss == 0;
    if (overtaken || (faults && tasks_[index].trend.grew_after(faults->last_end))) task.lag_is_steady = false;
  }

  Histogram latency;
  for (const auto& task : tasks_) latency.merge(task.latency);
  set_latency(findings.total, latency);
  findings.total.lag_max = lag_max_;
  findings.total.lag_is_steady =
      std::all_of(findings.tasks.begin(), findings.tasks.end(), [](const Tally& task) { return task.lag_is_steady; });

  // After a backlog, the peak before the first fault is so high that even a stuck pipeline stays below it.
  const bool at_its_worst = reading_.lag > 0 && to_seconds(rpo(now)) >= findings.total.rpo_max;
  if (faults && !at_its_worst) {
    auto samples = samples_;
    samples.push_back({now, rpo(now)});
    if (const auto took = recovery_time(samples, *faults, reading_.lag == 0))
      findings.recovery_time = to_seconds(*took);
  }
  return findings;
}

Duration Pipeline::rpo(Instant now) const {
  Duration oldest{};
  for (const auto& lane : lanes_) oldest = std::max(oldest, lane.rpo(now));
  return oldest;
}

std::vector<IntervalSet> Pipeline::ranks_by_lane(const std::vector<Outstanding>& outstanding) const {
  std::vector<IntervalSet> by_lane(lanes_.size());
  for (const auto& records : outstanding) {
    auto& ranks = item(by_lane, records.lane);
    const auto& source = item(lanes_, records.lane).source();
    source.ranks().find(records.origin, [&](Count /*skipped*/, Interval found) { ranks.add(found); });
  }
  return by_lane;
}

// Fills in what only the groups know. The lanes add the rest.
std::vector<Tally> Pipeline::begin_tallies(const std::vector<Group>& groups, int LanePlan::*group_of) const {
  std::vector<double> lasting_growth(groups.size());
  for (const auto& lane : lanes_) item(lasting_growth, lane.plan().*group_of) += lane.trend().lasting_growth();
  std::vector<Tally> tallies(groups.size());
  for (std::size_t index = 0; index < groups.size(); ++index) {
    tallies[index].lag_max = groups[index].lag_max;
    tallies[index].lag_is_steady = groups[index].trend.steady(lasting_growth[index]);
    set_latency(tallies[index], groups[index].latency);
  }
  return tallies;
}

}  // namespace mirrorlab::audit
