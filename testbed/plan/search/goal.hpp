#pragma once

#include <vector>

#include "experiment/result.hpp"
#include "experiment/source.hpp"

namespace mirrorlab::plan {

using Goal = std::vector<Expectation>;

// What the scenario expects, or else that every pipeline keeps up and loses nothing. A pipeline that loses nothing in
// `before` must go on so, unless the scenario says otherwise or `may_lose`.
Goal goal_of(const Scenario& scenario, const Result& before, bool may_lose);

// The same for other loads: without what counts the load itself, and with keeping up where `planned` does.
Goal goal_at_any_load(const Scenario& scenario, Goal goal, const Result& planned);

std::vector<Verdict> unmet(const Goal& goal, const Result& result);

// In a short run, the sawtooth of large polls or fetches can hide a growing lag. So keeps_up is not believed where the
// estimate denies it and the run's own throughput falls short too. Returns what that throughput should have been.
std::vector<Verdict> doubts(const Goal& goal, ScenarioSource source, const Result& result);

// A pipeline is spared what its source cannot take, but that is no success. Returns what it should have been offered.
std::vector<Verdict> turned_away(ScenarioSource source, const Result& result);

// What is unmet, or else doubted, or else turned away.
std::vector<Verdict> shortfalls(const Goal& goal, const ScenarioSource& source, const Result& result);

// Zero if there are none, and more the further they miss.
double miss(const std::vector<Verdict>& shortfalls);

// For each pipeline, the least multiple of the peak load that it has to carry, if it is to meet the goal.
std::vector<double> least_load_limits(const Scenario& scenario, const Goal& goal);

// Null if the goal has none.
const Expectation* expectation_on(const Goal& goal, const Pipeline& pipeline, const char* metric);
std::optional<double> most_allowed(const Expectation* expectation);

// Null if the result has no such metric.
const Value* metric_of(const Result& result, const std::string& owner, std::string_view name);

}  // namespace mirrorlab::plan
