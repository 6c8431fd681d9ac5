#pragma once

#include <string>

#include "cli/command.hpp"

namespace mirrorlab::cli {

std::string program_help();
std::string help_for(const Command& command);

}  // namespace mirrorlab::cli
