#include "testbed/figures/chance_duplicates.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/format.hpp"
#include "experiment/kinds.hpp"

namespace mirrorlab::figures {

void warn_of_chance_duplicates(Result& result, const Scenario& scenario) {
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto* producer = producer_of(pipeline);
    if (producer == nullptr || producer->idempotent || producer->acks == settings::Acks::none) continue;
    const auto count = [&](const std::string& metric) {
      const Value* value = find_field(result.metrics, pipeline.name + "." + metric);
      return std::llround(value != nullptr ? number_in(*value).value_or(0) : 0);
    };
    if (count("batches_retried") == 0 || count("duplicated") > 0) continue;
    result.warnings.push_back(
        fmt::format("{} has no duplicates, but resent {} without idempotence. On real Kafka, a fault that catches a "
                    "write before its answer leaves some; only enable.idempotence=true rules those out",
                    pipeline.name, counted(count("batches_retried"), "batch")));
  }
}

}  // namespace mirrorlab::figures
