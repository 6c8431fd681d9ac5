#pragma once

#include <cstdint>

#include "base/random.hpp"

namespace mirrorlab::clients {

// A real client's clock ticks in milliseconds, and a wait of nothing would stop the simulated one.
inline constexpr Duration shortest_wait = 1ms;

inline constexpr double least_jitter = 0.8;
inline double draw_jitter(Random& random) { return random.between(least_jitter, 1.2); }

// The Java client's wait after so many doublings. It is constant, with no jitter, unless the cap is above the start.
Duration java_backoff(Duration first, Duration cap, std::int64_t doublings, double jitter);

// librdkafka's from 2.3. Its 32-bit shift overflows, and the wait is then zero.
Duration librdkafka_backoff(Duration first, Duration cap, std::int64_t counted_retries, Random& random);

}  // namespace mirrorlab::clients
