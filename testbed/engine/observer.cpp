#include "testbed/engine/observer.hpp"

#include <algorithm>
#include <set>

namespace mirrorlab::engine {
namespace {

explain::TaskOutcome blank_outcome(const pipeline::Pipeline& pipeline, int task) {
  explain::TaskOutcome outcome;
  std::set<int> sources;
  std::set<int> targets;
  for (const int index : pipeline.layout(task).lanes) {
    const pipeline::Lane& lane = pipeline.lanes()[index];
    const kafka::Partition& loaded = lane.source_partition != nullptr ? *lane.source_partition : *lane.target;
    outcome.partitions.emplace_back(loaded.topic, loaded.number);
    if (lane.source_partition != nullptr) sources.insert(lane.source_partition->brokers.front());
    targets.insert(lane.target->brokers.front());
  }
  outcome.source_brokers = static_cast<int>(sources.size());
  outcome.target_brokers = static_cast<int>(targets.size());
  return outcome;
}

}  // namespace

Observer::Observer(Testbed& bed, pipeline::Pipeline& pipeline, int number)
    : bed_(bed),
      number_(number),
      pipeline_(pipeline),
      cpu_(pipeline.spec().workers),
      profiler_(bed, pipeline.spec(), [this] { charge_holdups(); }) {
  for (int task = 0; task < pipeline_.tasks(); ++task) tasks_.push_back(blank_outcome(pipeline_, task));
}

void Observer::charge_holdups() {
  for (int task = 0; task < pipeline_.tasks(); ++task) {
    pipeline_.for_each_holdup(task, [&](Holdup holdup, Count waiting) {
      if (holdup.cause != Cause::none) tasks_[task].holdups[holdup] += static_cast<double>(waiting);
    });
  }
}

void Observer::measure_cpu() {
  double& peak = pipeline_.stats().cpu_peak;
  for (int worker = 0; worker < pipeline_.spec().workers; ++worker)
    peak = std::max(peak, cpu_.measure(worker, pipeline_.host(worker).cpu));
}

audit::Reading Observer::sample(bool sources_finished) {
  const audit::Reading reading = bed_.audit.sample(bed_.now(), number_);
  measure_cpu();
  if (bed_.now() <= bed_.loads_end()) {
    for (int task = 0; task < pipeline_.tasks(); ++task) tasks_[task].failed = pipeline_.status(task).failed;
  }
  const bool drained = sources_finished && (reading.lag == 0 || !pipeline_.has_work());
  drained_at_ = drained ? std::optional(drained_at_.value_or(bed_.now())) : std::nullopt;
  return reading;
}

explain::Outcome Observer::conclude(std::optional<audit::FaultWindow> faults) const {
  std::vector<audit::Outstanding> outstanding;
  pipeline_.for_each_outstanding([&](int lane, const Origin& origin) { outstanding.push_back({lane, origin}); });
  explain::Outcome outcome{bed_.audit.conclude(bed_.now(), number_, outstanding, faults), pipeline_.stats(), tasks_};
  for (int task = 0; task < pipeline_.tasks(); ++task) {
    outcome.tasks[task].worker = pipeline_.status(task).worker;
    outcome.tasks[task].failed = tasks_[task].failed || pipeline_.status(task).failed;
  }
  if (drained_at_ && outcome.audit.total.pending == 0) outcome.drain_time = to_seconds(*drained_at_ - bed_.loads_end());
  return outcome;
}

}  // namespace mirrorlab::engine
