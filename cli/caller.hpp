#pragma once

#include <string>
#include <string_view>

#include "experiment/source.hpp"

// The Python package runs most commands as this program, so that nothing of a live run, its signal handlers least of
// all, is in the interpreter. python/mirrorlab/_command.py is the other side of this.
namespace mirrorlab::cli {

// As the first word, it says that the package is the caller.
inline constexpr std::string_view caller_option = "--for-python";

// From here on the program ends when its caller does, and tell_caller() has effect.
void serve_caller();
bool has_caller();

// A line of JSON on standard error, {"KIND": json}, if there is a caller.
void tell_caller(std::string_view kind, const std::string& json);

// The scenario that the caller has packed on standard input, if `operand` stands for that.
std::optional<ScenarioSource> scenario_from_caller(const std::string& operand);

}  // namespace mirrorlab::cli
