#pragma once

#include "experiment/source.hpp"
#include "testbed/report/shell.hpp"

namespace mirrorlab::report {

// The command that repeats what was done from Python with this scenario, whose overrides become --set options.
std::string command_repeating(const std::string& command, const ScenarioSource& source, const ShellOptions& options);

}  // namespace mirrorlab::report
