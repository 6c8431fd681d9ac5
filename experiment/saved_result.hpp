#pragma once

#include <string>

#include "experiment/result.hpp"

namespace mirrorlab {

// A result from a user's file, which unlike the engine's answer may hold anything. Throws InputError.
Result read_saved_result(std::string_view bytes, const std::string& file);

}  // namespace mirrorlab
