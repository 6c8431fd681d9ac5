#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/costs.hpp"
#include "testbed/calibrate/measurement.hpp"

namespace mirrorlab::calibrate {

// A prediction that misses by more than this share gets a warning.
inline constexpr double tolerance = 0.25;

struct Interval {
  Duration low{};
  Duration high{};
};

struct FittedCost {
  std::string name;
  Duration value{};
  Duration by_default{};
  std::optional<Interval> interval;  // 95%.
};

// Seconds of CPU.
struct Residual {
  std::string name;  // The measurement's.
  CostOwner owner = CostOwner::worker;
  bool held_out = false;
  double records = 0;
  double measured = 0;
  double predicted = 0;

  [[nodiscard]] double error() const { return predicted / measured - 1; }
};

struct Calibration {
  settings::ClientFamily client = settings::ClientFamily::java;
  std::string source;
  std::vector<FittedCost> costs;
  std::vector<std::vector<std::string>> inseparable;  // Each group keeps the proportions of its defaults.
  std::vector<std::string> unmeasured;                // CPU costs that keep their defaults.
  std::vector<Residual> residuals;
  std::vector<std::string> warnings;
};

// Throws InputError if the costs come out beyond what a scenario takes.
Calibration fit(const Measurements& measurements);

// Its interval in words, or why it has none.
std::string certainty_of(const Calibration& calibration, const FittedCost& cost);

}  // namespace mirrorlab::calibrate
