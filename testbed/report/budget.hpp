#pragma once

#include <string>

#include "testbed/budget/budget.hpp"
#include "testbed/report/style.hpp"

namespace mirrorlab::report {

// A budget for a person at a terminal: the verdict, then each kind of outage beside the rules of thumb.
std::string budget_summary(const budget::Subject& subject, const budget::Answer& answer, Style style);

}  // namespace mirrorlab::report
