#pragma once

#include <string>

#include "experiment/result.hpp"
#include "testbed/report/style.hpp"

namespace mirrorlab::report {

// A run for a person at a terminal, the verdict first. Only lines to copy can exceed 100 columns.
std::string summary(const Result& result, Style style);

}  // namespace mirrorlab::report
