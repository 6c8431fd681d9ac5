#pragma once

#include <chrono>

#include "base/units.hpp"

namespace mirrorlab::live {

inline Instant now() { return Instant{std::chrono::steady_clock::now().time_since_epoch()}; }

// The longest that a wait goes without looking whether it should give up.
inline constexpr Duration glance = 100ms;

}  // namespace mirrorlab::live
