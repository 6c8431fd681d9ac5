#pragma once

#include <chrono>
#include <cstdint>

namespace mirrorlab {

using namespace std::chrono_literals;

using Duration = std::chrono::nanoseconds;

// Time since a run began. Nothing reads this clock: the current time is always passed in.
struct RunClock {
  using duration = Duration;
};
using Instant = std::chrono::time_point<RunClock, Duration>;

using Bytes = std::int64_t;
using Count = std::int64_t;   // Of records.
using Offset = std::int64_t;  // In a partition's log.
using BytesPerSecond = double;

// Longer than any run, yet several of them can be added without overflow.
inline constexpr Duration forever = 24h * 365 * 30;
inline constexpr Instant never{forever};

constexpr double to_seconds(Duration duration) { return static_cast<double>(duration.count()) / 1e9; }
constexpr double to_seconds(Instant instant) { return to_seconds(instant.time_since_epoch()); }

// Both saturate, since Kafka spells "no limit" as 2^63-1 ms.
constexpr Duration from_seconds(double seconds) {
  if (seconds >= to_seconds(forever)) return forever;
  if (seconds <= -to_seconds(forever)) return -forever;
  const double nanoseconds = seconds * 1e9;
  return Duration{static_cast<std::int64_t>(nanoseconds < 0 ? nanoseconds - 0.5 : nanoseconds + 0.5)};
}
constexpr Duration from_millis(std::int64_t millis) {
  if (millis >= forever / 1ms) return forever;
  return millis <= -forever / 1ms ? -forever : millis * 1ms;
}

constexpr Duration scaled(Duration duration, double factor) { return from_seconds(to_seconds(duration) * factor); }

constexpr Duration transfer_time(Bytes size, BytesPerSecond rate) {
  return from_seconds(static_cast<double>(size) / rate);
}

constexpr double ratio(std::int64_t part, std::int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

inline constexpr Bytes KiB = 1024;
inline constexpr Bytes MiB = 1024 * KiB;
inline constexpr Bytes GiB = 1024 * MiB;

}  // namespace mirrorlab
