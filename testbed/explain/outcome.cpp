#include "testbed/explain/outcome.hpp"

#include <algorithm>
#include <tuple>

namespace mirrorlab::explain {

bool Outcome::keeps_up() const {
  return audit.total.lag_is_steady && std::ranges::none_of(tasks, &TaskOutcome::failed);
}

int Outcome::worst_task() const {
  const auto badness = [this](int task) {
    const audit::Tally& tally = audit.tasks[task];
    return std::tuple{tasks[task].failed, !tally.lag_is_steady, tally.lag_is_steady ? tally.rpo_max : tally.lag_growth};
  };
  int worst = 0;
  for (int task = 1; task < std::ssize(tasks); ++task) {
    if (badness(task) > badness(worst)) worst = task;
  }
  return worst;
}

Holdup Outcome::main_holdup() const {
  const TaskOutcome& task = tasks[worst_task()];
  if (task.failed)
    return {stats.first_failure && stats.first_failure->spent == Budget::heap ? Cause::memory : Cause::failure};
  std::map<Cause, double> by_cause;
  for (const auto& [holdup, weight] : task.holdups) by_cause[holdup.cause] += weight;
  const auto main = std::ranges::max_element(task.holdups, {}, [&](const auto& entry) {
    return std::pair{by_cause[entry.first.cause], entry.second};
  });
  return main == task.holdups.end() ? Holdup{} : main->first;
}

}  // namespace mirrorlab::explain
