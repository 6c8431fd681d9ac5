#pragma once

#include <string>

#include "testbed/check/check.hpp"
#include "testbed/report/style.hpp"

// A report in each of its formats.
namespace mirrorlab::check {

// Leaves out the unreadable files, which are errors of the command.
std::string to_text(const Report& report, bool with_effective, report::Style style);

std::string to_json(const Report& report);

// SARIF 2.1.0.
std::string to_sarif(const Report& report);

// The generated part of docs/rules.md.
std::string rule_reference();

}  // namespace mirrorlab::check
