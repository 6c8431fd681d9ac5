#include "testbed/figures/hidden_failures.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mirrorlab::figures {

void warn_of_hidden_failures(Result& result, const Scenario& scenario) {
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto first = [&](std::string_view kind, std::string_view phrase = {}) {
      return std::ranges::find_if(result.events, [&](const RunEvent& event) {
        return event.kind == kind && event.where.starts_with(pipeline.name + "/") &&
               event.message.find(phrase) != std::string::npos;
      });
    };
    const auto failed = first("send_failed");
    const auto none = result.events.end();
    if (failed == none || (first("commit_overdue") == none && first("commit_failed", "to storage") == none)) continue;
    result.warnings.push_back(
        fmt::format("a task of {} stopped copying at {:.1f} s. On real Kafka it can show RUNNING, whatever "
                    "first_failure_at says, until its target takes commits again; alert on lag, not on task status",
                    pipeline.name, failed->at));
  }
}

}  // namespace mirrorlab::figures
