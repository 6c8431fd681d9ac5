#pragma once

#include <string>
#include <string_view>

#include "experiment/result.hpp"

namespace mirrorlab {

inline constexpr int result_format_version = 1;

// One object on one line.
std::string to_json(const Result& result);

// Throws RunError if the text is not what to_json() writes.
Result result_from_json(std::string_view json);

}  // namespace mirrorlab
