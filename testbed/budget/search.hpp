#pragma once

#include <functional>

#include "testbed/budget/trial.hpp"

namespace mirrorlab::budget {

struct Longest {
  Duration survived{};             // Zero if not even the shortest outage is.
  std::optional<GivingUp> beyond;  // What ended the shortest outage that was not survived; empty if all were.
  std::size_t decided_by = 0;      // The take in which that was.
  std::vector<Trial> survivals;    // All trials that were survived, up to that length.
};

using Attempt = std::function<Trial(std::size_t take, Duration length)>;

// The longest outage, up to `limit` and to within half a percent, that every take survived in a trial, and that is
// shorter than every outage that failed. If `mark` lies within that half percent, it is tried too.
Longest find_longest(std::size_t takes, Duration limit, std::optional<Duration> mark, const Attempt& attempt);

}  // namespace mirrorlab::budget
