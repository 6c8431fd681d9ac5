#pragma once

#include <string>

#include "cli/command.hpp"
#include "experiment/source.hpp"

// What every command that takes a SCENARIO shares.
namespace mirrorlab::cli {

Option set_option();
Option seed_option();

// A file or a bundled scenario, with --set and then --seed laid over it.
ScenarioSource open_with_options(const std::string& file_or_name, const Arguments& arguments);

}  // namespace mirrorlab::cli
