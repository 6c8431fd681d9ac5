#include "testbed/plan/cautions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/kinds.hpp"
#include "experiment/spark_job.hpp"
#include "testbed/budget/spelling.hpp"
#include "testbed/plan/search/space.hpp"

namespace mirrorlab::plan {
namespace {

constexpr Duration usual_least_interval = 500ms;

void add_pipeline_cautions(Plan& plan, const Pipeline& planned, const Pipeline& before) {
  const auto caution = [&](const std::string& text) { plan.cautions.push_back(planned.name + " " + text); };
  if (risks_more(planned, before)) caution("can now reorder or lose records in ways that it could not before.");
  if (planned.workers == 1 && before.workers > 1)
    caution("is left with no spare worker. If it must outlive the loss of one, add a worker_crash to the faults.");
  const Value* keeps_up = metric_of(plan.results.front(), planned.name, "keeps_up");
  const bool falls_behind = keeps_up != nullptr && *keeps_up == Value{false};
  if (falls_behind) {
    caution(fmt::format("does not keep up, which the goal does not ask. To ask it, expect {}.keeps_up: true.",
                        planned.name));
  }
  if (const auto* spark = std::get_if<SparkSpec>(&planned.spec);
      spark != nullptr && spark->job->batch_interval < usual_least_interval) {
    caution(
        fmt::format("has batches of {}, under the 500 ms that is usually advised. There the cost of starting jobs and "
                    "tasks decides, so measure yours.",
                    format_duration(spark->job->batch_interval)));
  }
  const PipelineEstimate* estimate = plan.estimate.of(planned.name);
  if (estimate == nullptr) return;
  if (estimate->intake && estimate->intake->share > 1)
    caution(
        fmt::format("is spared part of the peak load, which is more than {} can take.", estimate->intake->resource));
  if (!falls_behind && estimate->load_limit < 0.85) {
    caution(
        fmt::format("carries only about {:.0f}% of the peak load, by the estimate, though its lag is not growing at "
                    "the end. To judge it at the peak, let that last, or expect an rpo_max.",
                    100 * estimate->load_limit));
  }
  const auto* producer = producer_of(planned);
  if (producer != nullptr && producer->client.is_java() && estimate->memory_when_full > planned.host.heap) {
    caution(
        fmt::format("would need a heap of {} with every buffer full, as after an outage, and has {}. To size it for "
                    "that, add the outage to the scenario.",
                    format_bytes(static_cast<double>(estimate->memory_when_full)),
                    format_bytes(static_cast<double>(planned.host.heap))));
  }
}

void add_fault_cautions(Plan& plan, const Scenario& planned, const Failure& before) {
  if (!before.moves.empty()) {
    plan.cautions.push_back(fmt::format("As it stands, the scenario misses the goal {}.", circumstances_of(before)));
  }
  for (int index = 0; index < std::ssize(planned.pipelines); ++index) {
    const Pipeline& pipeline = planned.pipelines[index];
    const auto last = std::ranges::find_if(planned.faults, [&](const Fault& fault) {
      return fault.pipeline == index && fault.member == pipeline.workers - 1;
    });
    if (last == planned.faults.end() || pipeline.workers == 1) continue;
    if (std::ranges::count(plan.varied, budget::path_to(pipeline.name, "workers")) == 0) continue;
    plan.cautions.push_back(
        fmt::format("{0} was not tried with fewer than {1} workers, because the fault {2} names worker {1}.",
                    pipeline.name, pipeline.workers, last->name));
  }
}

}  // namespace

void add_cautions(Plan& plan, const Scenario& planned, const Scenario& before, const Failure& failure) {
  for (std::size_t index = 0; index < planned.pipelines.size(); ++index)
    add_pipeline_cautions(plan, planned.pipelines[index], before.pipelines[index]);
  add_fault_cautions(plan, planned, failure);
}

std::string circumstances_of(const Failure& failure) {
  return fmt::format("if {}: try --set {}",
                     failure.lengthened ? "the loads go on while it recovers"
                                        : "a fault strikes another worker, or one that holds a task",
                     join(failure.moves, " --set "));
}

}  // namespace mirrorlab::plan
