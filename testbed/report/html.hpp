#pragma once

#include <string>
#include <vector>

#include "experiment/result.hpp"
#include "experiment/source.hpp"

namespace mirrorlab::report {

// A run as one offline page. `source` is as it ran, with the lab's versions if it ran live, and `command` repeats it
// (see shell_command).
std::string html(ScenarioSource source, const Result& result, const std::string& command);

// The same of a live run, with its simulations beside it.
std::string html(ScenarioSource source, const Result& live, const std::vector<Result>& simulated,
                 const std::string& command);

}  // namespace mirrorlab::report
