#include "models/clients/backoff.hpp"

#include <algorithm>
#include <cmath>

namespace mirrorlab::clients {

Duration java_backoff(Duration first, Duration cap, std::int64_t doublings, double jitter) {
  if (cap <= first) return cap;
  const double growth = std::ldexp(1.0, static_cast<int>(std::clamp<std::int64_t>(doublings, 0, 62)));
  return std::min(cap, scaled(std::min(cap, scaled(first, growth)), jitter));
}

Duration librdkafka_backoff(Duration first, Duration cap, std::int64_t counted_retries, Random& random) {
  const auto shift = static_cast<unsigned>(std::max<std::int64_t>(counted_retries - 1, 0) % 32);
  const auto millis = static_cast<std::int32_t>(static_cast<std::uint32_t>(first / 1ms) << shift);
  if (millis <= 0) return {};
  return std::min(cap, from_millis(millis) / 100 * (80 + random.below(41)));
}

}  // namespace mirrorlab::clients
