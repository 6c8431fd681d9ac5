#include "testbed/plan/search/trials.hpp"

#include <fmt/core.h>

#include <utility>

namespace mirrorlab::plan {

const Result& Trials::result_of(const ScenarioSource& source) {
  prepare({source});
  return results_.at(encode(source));
}

void Trials::prepare(const std::vector<ScenarioSource>& sources) {
  std::map<std::string, const ScenarioSource*> distinct;
  for (const ScenarioSource& source : sources) {
    if (auto key = encode(source); !results_.contains(key)) distinct.emplace(std::move(key), &source);
  }
  const std::vector wanted(distinct.begin(), distinct.end());
  const auto run = [&](Runner& runner, std::size_t index) {
    Result result = runner.run(*wanted[index].second, [this](double /*now*/) { tell_progress(); });
    {
      const std::lock_guard lock(mutex_);
      results_.emplace(wanted[index].first, std::move(result));
      done_ += (goal_ - done_) * step_;
    }
    tell_progress();
  };
  if (wanted.size() == 1) run(crew_.first(), 0);
  if (wanted.size() > 1) crew_.share(wanted.size(), run);
}

void Trials::begin_stage(std::string note, double share, int runs) {
  note_ = std::move(note);
  done_ = std::exchange(goal_, share);
  step_ = 1.0 / runs;
  tell_progress();
}

void Trials::tell_progress() {
  const std::lock_guard lock(mutex_);
  if (progress_) progress_(done_, fmt::format("{}, run {}", note_, results_.size() + 1));
}

}  // namespace mirrorlab::plan
