#include "testbed/figures/metrics.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace mirrorlab::figures {
namespace {

Value or_null(std::optional<double> number) { return number ? Value(*number) : Value(); }

Fields fields_of(const audit::Tally& tally) {
  return {{"partitions", Count{tally.partitions}},
          {"produced", tally.produced},
          {"delivered", tally.delivered},
          {"pending", tally.pending},
          {"lost", tally.lost},
          {"duplicated", tally.duplicated},
          {"reordered", tally.reordered},
          {"throughput", tally.throughput},
          {"latency_p50", or_null(tally.latency_p50)},
          {"latency_p99", or_null(tally.latency_p99)},
          {"latency_max", or_null(tally.latency_max)},
          {"lag_max", tally.lag_max},
          {"rpo_max", tally.rpo_max},
          {"lag_growth", tally.lag_growth},
          {"time_to_loss", or_null(tally.time_to_loss)}};
}

Fields joined(Fields first, const Fields& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Fields fields_of(const explain::Outcome& outcome) {
  const PipelineStats& stats = outcome.stats;
  const auto& failure = stats.first_failure;
  return {{"offered", outcome.audit.total.offered},
          {"records_skipped", stats.records_skipped},
          {"batches_retried", stats.batches_retried},
          {"failures", stats.failures},
          {"first_failure_at",
           failure ? Value(to_seconds(stats.first_failure_reported_at.value_or(failure->at))) : Value()},
          {"first_failure_cause", failure ? Value(std::string(name_of(failure->spent))) : Value()},
          {"restarts", stats.restarts},
          {"commit_failures", stats.commit_failures},
          {"commit_duration_max", stats.commit_duration_max ? Value(to_seconds(*stats.commit_duration_max)) : Value()},
          {"keeps_up", outcome.keeps_up()},
          {"recovery_time", or_null(outcome.audit.recovery_time)},
          {"drain_time", or_null(outcome.drain_time)},
          {"tasks_used", std::ssize(outcome.tasks)},
          {"memory_peak", stats.memory_peak},
          {"cpu_peak", stats.cpu_peak},
          {"gc_time", to_seconds(stats.gc_time)},
          {"bottleneck", std::string(name_of(outcome.bottleneck()))}};
}

}  // namespace

// In the catalogue's order, which also shows that none is missing.
void add_metrics(Result& result, MetricOwner owner, const std::string& name, const Fields& fields) {
  for (const Metric& metric : metrics_of(owner)) {
    const Value* value = find_field(fields, metric.name);
    ensure(value != nullptr, "a run reports every metric of the catalogue");
    result.metrics.emplace_back(name + "." + std::string(metric.name), *value);
  }
}

void add_pipeline(Result& result, const std::string& name, const std::vector<std::string>& topic_names,
                  const explain::Outcome& outcome, const Fields& in_place) {
  add_metrics(result, MetricOwner::pipeline, name,
              joined(in_place, joined(fields_of(outcome.audit.total), fields_of(outcome))));

  Table tasks{name + ".tasks"};
  for (int task = 0; task < std::ssize(outcome.tasks); ++task) {
    const explain::TaskOutcome& own = outcome.tasks[task];
    const Fields identity{{"task", Count{task}},
                          {"worker", own.worker ? Value(Count{*own.worker + 1}) : Value()},
                          {"failed", own.failed}};
    tasks.rows.push_back(joined(identity, fields_of(outcome.audit.tasks[task])));
  }
  Table topics{name + ".topics"};
  for (std::size_t topic = 0; topic < topic_names.size(); ++topic) {
    topics.rows.push_back(joined({{"topic", topic_names[topic]}}, fields_of(outcome.audit.topics[topic])));
  }
  result.tables.push_back(std::move(tasks));
  result.tables.push_back(std::move(topics));
}

void add_cluster(Result& result, const std::string& name, const Fields& fields) {
  add_metrics(result, MetricOwner::cluster, name, fields);
}

}  // namespace mirrorlab::figures
