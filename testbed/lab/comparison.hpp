#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/result.hpp"
#include "experiment/source.hpp"
#include "testbed/lab/options.hpp"

namespace mirrorlab::lab {

// One metric of a live run, beside its values in simulations that differ only in their seeds.
struct ComparedMetric {
  std::string name;
  Value live;
  bool measured = true;  // A null that is measured is something that did not occur.
  std::vector<Value> by_seed;
  Value simulated;  // The lower median of numbers, with null below them all; the commonest of words and flags.
  Value low;
  Value high;
  std::optional<double> error;  // Simulated less live, as a share of live.
  bool in_spread = false;       // The live value is a seed's, or lies between two.
};

// What to simulate beside a live run: its versions, and its length if it was cut short with records pending.
ScenarioSource counterpart(const ScenarioSource& source, const Options& options, const Result& live);

std::vector<ComparedMetric> compare(const Result& live, const std::vector<Result>& simulated);

// One object on one line, with the live result and the first simulated one in full.
std::string comparison_json(const Result& live, const std::vector<Result>& simulated);

}  // namespace mirrorlab::lab
