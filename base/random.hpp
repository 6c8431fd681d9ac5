#pragma once

#include <cstdint>
#include <string_view>

#include "base/units.hpp"

namespace mirrorlab {

// One entity's random stream, named so that adding another entity leaves it unchanged. The standard library's
// distributions differ between implementations, so they are not used.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view name);

  // An independent stream for a part of this entity.
  [[nodiscard]] Random fork(std::string_view name) const { return {origin_, name}; }

  std::uint64_t next();
  double uniform() { return static_cast<double>(next() >> 11U) * 0x1.0p-53; }
  double between(double low, double high) { return low + (high - low) * uniform(); }
  Duration between(Duration low, Duration high) { return low + scaled(high - low, uniform()); }
  int below(int limit) { return static_cast<int>(uniform() * limit); }
  Count poisson(double mean);

 private:
  std::uint64_t state_;
  std::uint64_t origin_;
};

}  // namespace mirrorlab
