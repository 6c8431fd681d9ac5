#pragma once

#include <string>
#include <string_view>

#include "experiment/source.hpp"

namespace mirrorlab {

// A scenario as Python holds and pickles it: what the engine is sent, with its folder and a format version.
std::string pack(const ScenarioSource& source);

// Throws RunError if pack() did not write this.
ScenarioSource unpack(std::string_view bytes);

}  // namespace mirrorlab
