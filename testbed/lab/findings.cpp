#include "testbed/lab/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "experiment/kinds.hpp"
#include "experiment/metrics.hpp"
#include "testbed/figures/late_recovery.hpp"
#include "testbed/figures/metrics.hpp"
#include "testbed/lab/logged_settings.hpp"

namespace mirrorlab::lab {
namespace {

figures::Gauges gauges_at(const Evidence& evidence, Instant when) {
  figures::Gauges gauges;
  gauges.pipelines.resize(evidence.pipelines.size());
  for (const LiveCluster& cluster : evidence.clusters)
    gauges.clusters.push_back(cluster.is_borrowed() ? figures::Gauges::OfCluster{}
                                                    : cluster.leadership().gauges_at(when));
  return gauges;
}

Fields unmeasured(const Workers& workers, const explain::Outcome& outcome) {
  std::vector<std::string> names{"memory_peak", "gc_time"};
  if (!outcome.keeps_up() && std::ranges::none_of(outcome.tasks, &explain::TaskOutcome::failed))
    names.emplace_back("bottleneck");
  if (outcome.stats.first_failure && outcome.stats.first_failure->spent == Budget::none)
    names.emplace_back("first_failure_cause");
  if (workers.is_mirror_maker() && workers.core_config().skip_failed_records) names.emplace_back("records_skipped");
  Fields fields;
  for (const auto& name : names) fields.emplace_back().first = name;
  return fields;
}

std::string explanation_of(const explain::Outcome& outcome) {
  std::string text;
  if (const auto& failure = outcome.stats.first_failure)
    text += fmt::format("{} failed at {}: {}\n", failure->who, format_seconds(to_seconds(failure->at)), failure->error);
  return text +
         "This ran on real Kafka, which shows what happened but keeps no account of why. For the causes and the "
         "settings to change, run the same scenario without --backend kafka.\n";
}

explain::Outcome outcome_of(const Workers& workers, audit::Findings findings) {
  explain::Outcome outcome{std::move(findings), workers.stats()};
  for (const Workers::Task& task : workers.tasks())
    outcome.tasks.push_back({.worker = task.worker, .failed = task.failed || task.failed_when_loads_ended});
  return outcome;
}

void add_cluster(Result& result, const LiveCluster& cluster, Instant end) {
  Fields fields = cluster.is_borrowed() ? Fields{} : cluster.leadership().metrics(end);
  for (const Metric& metric : metrics_of(MetricOwner::cluster)) fields.emplace_back().first = metric.name;
  figures::add_cluster(result, cluster.spec().name, fields);
}

// With acks below all, a record can be acknowledged, and yet be hidden until the partition has its replicas back.
void warn_of_hidden_records(Result& result, const Evidence& evidence, const Pipeline& pipeline) {
  const LiveCluster& target = evidence.clusters[target_cluster(pipeline).value_or(0)];
  if (target.leadership().gauges_at(never).under_min_isr == 0) return;
  result.warnings.push_back(fmt::format(
      "'{}' ended with partitions below min.insync.replicas: records of '{}' that it holds but hides count as lost",
      target.spec().name, pipeline.name));
}

}  // namespace

void add_findings(Result& result, const Evidence& evidence) {
  const Scenario& scenario = evidence.bench.scenario;
  const auto& plans = evidence.layout.plans();
  const Instant end = evidence.bench.journal.now();
  audit::Audit audit({scenario.warmup, scenario.duration});
  for (const audit::PipelinePlan& plan : plans) audit.add_pipeline(plan);

  figures::Timeline timeline(scenario, [&](Instant when) { return gauges_at(evidence, when); });
  std::vector<std::optional<Instant>> drained_at(plans.size());
  evidence.ledger.replay(plans, audit, end, [&](Instant now) {
    std::vector<audit::Reading> readings;
    for (int index = 0; index < std::ssize(plans); ++index) {
      readings.push_back(audit.sample(now, index));
      const bool drained = now >= evidence.loads_finished.value_or(never) && readings.back().lag == 0;
      drained_at[index] = drained ? std::optional(drained_at[index].value_or(now)) : std::nullopt;
    }
    // A last row of a few milliseconds would show one batch as an enormous rate.
    timeline.add(now, readings, now == end && end.time_since_epoch() % 1s > 100ms);
  });
  result.timeline = timeline.series();

  for (int index = 0; index < std::ssize(plans); ++index) {
    const Workers& workers = evidence.pipelines[index];
    auto outcome = outcome_of(workers, audit.conclude(end, index, evidence.tail.outstanding(index), evidence.faults));
    if (const auto at = drained_at[index]; at && outcome.audit.total.pending == 0)
      outcome.drain_time = to_seconds(*at - Instant{scenario.duration});
    figures::add_pipeline(result, workers.spec().name, plans[index].topics, outcome, unmeasured(workers, outcome));
    result.explanations.emplace_back(workers.spec().name, explanation_of(outcome));
    add_logged_settings(result, workers);
    if (outcome.audit.total.lost > 0) warn_of_hidden_records(result, evidence, workers.spec());
  }
  figures::warn_of_late_recovery(result, scenario, evidence.faults);
  for (const LiveCluster& cluster : evidence.clusters) add_cluster(result, cluster, end);
}

}  // namespace mirrorlab::lab
