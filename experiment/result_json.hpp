#pragma once

#include <string>
#include <string_view>

#include "experiment/result.hpp"

namespace mirrorlab {

inline constexpr int result_format_version = 1;

std::string to_json(const Result& result);
Result result_from_json(std::string_view json);

}  // namespace mirrorlab
