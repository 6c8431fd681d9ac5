#pragma once

#include <optional>
#include <vector>

// Non-negative least squares on relative errors. It knows nothing of costs.
namespace mirrorlab::calibrate {

struct Equation {
  std::vector<double> amounts;  // One for each unknown.
  double observed = 0;          // Above zero.
  double known = 0;             // The part of that which is accounted for already.
};

struct Unknown {
  double value = 0;
  std::optional<double> margin;  // Half its 95% interval. None in a tangle, or if no equation is left over to judge by.
};

struct Solution {
  std::vector<Unknown> unknowns;
  std::vector<std::vector<int>> tangles;  // Unknowns that the equations cannot tell apart.
  std::optional<double> scatter;          // The standard deviation of the relative errors.
};

// The unknowns of a tangle keep the proportions of their `guesses`, which are above zero and have no other effect.
// Each unknown must occur in some equation.
Solution solve(const std::vector<Equation>& equations, const std::vector<double>& guesses);

}  // namespace mirrorlab::calibrate
