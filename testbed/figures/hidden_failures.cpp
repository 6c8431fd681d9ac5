#include "testbed/figures/hidden_failures.hpp"

#include <fmt/core.h>

#include <optional>

namespace mirrorlab::figures {
namespace {

// The first failed send of which Connect had not yet said FAILED once a commit's write had outlasted its timeout.
std::optional<double> first_hidden_failure(const Result& result, const std::string& pipeline) {
  std::optional<double> unreported;
  bool was_overdue = false;
  for (const RunEvent& event : result.events) {
    if (!event.where.starts_with(pipeline + "/")) continue;
    if (event.kind == "send_failed" && !unreported) unreported = event.at;
    if (event.kind == "task_failed") unreported.reset();
    if (event.kind == "commit_overdue" || (event.kind == "commit_failed" && event.message.ends_with("to storage")))
      was_overdue = true;
    if (unreported && was_overdue) return unreported;
  }
  return std::nullopt;
}

}  // namespace

void warn_of_hidden_failures(Result& result, const Scenario& scenario) {
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto failed_at = first_hidden_failure(result, pipeline.name);
    if (!failed_at) continue;
    result.warnings.push_back(
        fmt::format("a task of {} stopped copying at {:.1f} s. On real Kafka it can show RUNNING, whatever "
                    "first_failure_at says, until its target takes commits again; alert on lag, not on task status",
                    pipeline.name, *failed_at));
  }
}

}  // namespace mirrorlab::figures
