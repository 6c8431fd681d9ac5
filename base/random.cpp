#include "base/random.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace mirrorlab {

Random::Random(std::uint64_t seed, std::string_view name) : state_(seed), origin_(0) {
  for (const char letter : name) state_ = next() ^ static_cast<unsigned char>(letter);
  origin_ = next();
}

// SplitMix64.
std::uint64_t Random::next() {
  state_ += 0x9e3779b97f4a7c15U;
  std::uint64_t mixed = state_;
  mixed = (mixed ^ (mixed >> 30U)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27U)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31U);
}

Count Random::poisson(double mean) {
  if (mean > 50) {  // Near enough to normal, and its cost does not grow with the rate.
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    const double normal = radius * std::cos(2 * std::numbers::pi * uniform());
    return std::max<Count>(0, std::llround(mean + normal * std::sqrt(mean)));
  }
  const double limit = std::exp(-mean);
  Count count = 0;
  for (double product = uniform(); product > limit; ++count) product *= uniform();
  return count;
}

}  // namespace mirrorlab
