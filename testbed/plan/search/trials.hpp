#pragma once

#include <map>
#include <mutex>

#include "testbed/budget/trial.hpp"
#include "testbed/plan/plan.hpp"

namespace mirrorlab::plan {

// Simulations, each of which is run only once however often it is asked for.
class Trials {
 public:
  explicit Trials(Progress progress) : progress_(std::move(progress)) {}

  const Result& result_of(const ScenarioSource& source);
  // Runs them side by side, so that their results are at hand.
  void prepare(const std::vector<ScenarioSource>& sources);
  [[nodiscard]] int count() const { return static_cast<int>(results_.size()); }

  // What follows takes the progress towards `share`, and there may be about `runs` of it.
  void begin_stage(std::string note, double share, int runs);

 private:
  void tell_progress();

  Progress progress_;
  budget::Crew crew_;
  std::map<std::string, Result> results_;
  std::mutex mutex_;
  std::string note_;
  double done_ = 0;
  double goal_ = 0;
  double step_ = 0;  // The part of what is left of the stage that one run counts for.
};

inline ScenarioSource with_setting(ScenarioSource source, std::string setting) {
  source.overrides.push_back(std::move(setting));
  return source;
}

inline ScenarioSource with_seed(ScenarioSource source, std::uint64_t seed) {
  return with_setting(std::move(source), "seed=" + std::to_string(seed));
}

}  // namespace mirrorlab::plan
