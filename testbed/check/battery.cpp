#include "testbed/check/battery.hpp"

#include <fmt/core.h>

#include <mutex>

#include <algorithm>
#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/oversleeping.hpp"
#include "testbed/budget/trial.hpp"
#include "testbed/check/battery/codes.hpp"
#include "testbed/check/battery/harms.hpp"

namespace mirrorlab::check {
namespace {

void run_trial(Runner& runner, const Staging& staging, Trial& trial) {
  ScenarioSource source = staging.source;
  source.overrides.insert(source.overrides.end(), trial.overrides.begin(), trial.overrides.end());
  trial.result = runner.run(source);
  trial.result.timeline.clear();
}

void run_all(const Staging& staging, std::vector<Trial>& trials, const BatteryProgress& progress) {
  std::mutex mutex;
  std::int64_t begun = 0;
  budget::Crew().share(trials.size(), [&](Runner& runner, std::size_t index) {
    if (progress) {
      const std::scoped_lock lock(mutex);
      progress(ratio(begun++, std::ssize(trials)));
    }
    Trial& trial = trials[index];
    run_trial(runner, staging, trial);
    // A real load does not end, and would have woken the producer.
    if (const RunEvent* woke = last_oversleeping(trial.result, trial.duration); woke != nullptr && !trial.is_calm()) {
      trial.overrides.push_back(duration_until(*woke));
      run_trial(runner, staging, trial);
    }
  });
}

Finding summary_of(const Staging& staging, const std::vector<Trial>& trials) {
  std::vector<std::string> faults;
  for (const auto& trial : trials) {
    if (!trial.is_calm()) faults.push_back(trial.title);
  }
  auto message =
      fmt::format("simulated with the loads of {}, calmly and through {}", staging.source.name, join(faults, "; "));
  for (const auto& liberty : staging.liberties) message += ". " + liberty;
  // Such a line, as for exactly-once delivery, may make the real outcome another.
  for (const auto& warning : trials.front().result.warnings) {
    const auto cites = [&](const auto& named) { return warning.starts_with(named.first + ":"); };
    if (warning.find(" is not modelled") == std::string::npos || std::ranges::none_of(staging.given_names, cites))
      continue;
    message += ". " + warning.substr(0, warning.find("; fix: "));
  }
  return {
      .code = std::string(codes::simulated),
      .severity = Severity::note,
      .where = {staging.first_file},
      .message = message,
      .fix = "the answers hold for that scenario's clusters, links and loads; `mirrorlab init` writes one for yours"};
}

}  // namespace

std::vector<Finding> run_battery(ScenarioSource scenario, const Request& request, const BatteryProgress& progress) {
  const Staging staging = stage(std::move(scenario), request);
  std::vector<Finding> findings = staging.obstacles;
  if (!staging.scenario) return findings;
  auto trials = trials_for(*staging.scenario, staging.pipelines);
  run_all(staging, trials, progress);
  std::ranges::move(harms_in(staging, trials), std::back_inserter(findings));
  findings.push_back(summary_of(staging, trials));
  for (auto& finding : findings) {
    if (const auto given = staging.given_names.find(finding.where.file); given != staging.given_names.end())
      finding.where.file = given->second;
  }
  return findings;
}

}  // namespace mirrorlab::check
