#pragma once

#include <cmath>
#include <cstdint>

namespace mirrorlab {

// The weight of a rank, from 1.
inline double zipf(std::int64_t rank, double skew) { return std::pow(static_cast<double>(rank), -skew); }

// The weight of the ranks above `after` up to `last`, as an integral.
inline double zipf_tail(std::int64_t after, std::int64_t last, double skew) {
  const double low = static_cast<double>(after) + 0.5;
  const double high = static_cast<double>(last) + 0.5;
  if (std::abs(skew - 1) < 1e-9) return std::log(high / low);
  return (std::pow(high, 1 - skew) - std::pow(low, 1 - skew)) / (1 - skew);
}

}  // namespace mirrorlab
