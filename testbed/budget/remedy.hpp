#pragma once

#include "testbed/budget/budget.hpp"

namespace mirrorlab::budget {

// The fewest keys, at the smallest round values, with which the subject survives every outage of length `goal`, and
// with no more risk to order or durability. Empty if raising its retries, timeout and buffer is not enough.
std::vector<Change> find_remedy(Crew& crew, const Subject& subject, Duration goal, int seeds);

}  // namespace mirrorlab::budget
