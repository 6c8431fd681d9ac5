#pragma once

#include <optional>
#include <string>

#include "cli/command.hpp"

namespace mirrorlab::cli {

Option report_option();

// Where the report goes, if one is asked for. Throws InputError if it cannot go there.
std::optional<std::string> read_report_option(const Arguments& arguments);

// The command that repeats this one, for its report.
std::string command_line(const std::string& command, const Arguments& arguments);

}  // namespace mirrorlab::cli
