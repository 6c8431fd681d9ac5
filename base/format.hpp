#pragma once

#include <string>

#include "base/units.hpp"

// Quantities as people read them: three significant digits and a unit.
namespace mirrorlab {

std::string format_seconds(double seconds);
std::string format_duration(Duration duration);
std::string format_bytes(double bytes);
std::string format_rate(BytesPerSecond rate);

// 0.25 is "25%".
std::string percent(double share);

// In full, with thousands separated: 1,048,576.
std::string format_count(std::int64_t count);

// "1 task", "2 tasks".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace mirrorlab
