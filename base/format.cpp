#include "base/format.hpp"

#include <fmt/core.h>

#include <cmath>

namespace mirrorlab {
namespace {

std::string with_unit(double value, std::string_view unit) {
  if (std::abs(value) >= 999.5) return fmt::format("{:.0f} {}", value, unit);
  return fmt::format("{:.3g} {}", value, unit);
}

}  // namespace

std::string format_seconds(double seconds) {
  const double size = std::abs(seconds);
  if (size == 0) return "0 s";
  if (size < 0.9995e-6) return with_unit(seconds * 1e9, "ns");
  if (size < 0.9995e-3) return with_unit(seconds * 1e6, "us");
  if (size < 0.9995) return with_unit(seconds * 1e3, "ms");
  if (size < 600) return with_unit(seconds, "s");
  if (size < 2 * 3600) return with_unit(seconds / 60, "min");
  if (size < 2 * 86400) return with_unit(seconds / 3600, "h");
  return with_unit(seconds / 86400, "d");
}

std::string format_duration(Duration duration) { return format_seconds(to_seconds(duration)); }

std::string format_bytes(double bytes) {
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (std::abs(bytes) < 999.5) return with_unit(bytes, unit);
    bytes /= 1000;
  }
  return with_unit(bytes, "TB");
}

std::string format_rate(BytesPerSecond rate) { return format_bytes(rate) + "/s"; }

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

std::string format_count(std::int64_t count) {
  auto digits = std::to_string(count);
  const std::size_t sign = count < 0 ? 1 : 0;
  for (auto end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(std::int64_t count, std::string_view noun) {
  if (count == 1) return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", format_count(count), noun, noun.ends_with("ch") ? "es" : "s");
}

}  // namespace mirrorlab
