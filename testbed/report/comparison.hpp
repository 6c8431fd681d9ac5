#pragma once

#include <string>
#include <vector>

#include "experiment/result.hpp"
#include "testbed/report/style.hpp"

namespace mirrorlab::report {

// A header, then each metric of a live run beside its simulations and their error.
std::vector<std::vector<std::string>> comparison_rows(const Result& live, const std::vector<Result>& simulated);

std::string comparison_summary(const Result& live, const std::vector<Result>& simulated, Style style);

}  // namespace mirrorlab::report
