#pragma once

#include <cstdint>

#include "base/units.hpp"

namespace mirrorlab::sim {

// How busy a resource was over the last whole second.
class Meter {
 public:
  void add(Instant now, Duration busy) {
    const auto second = now.time_since_epoch() / 1s;
    if (second != second_) {
      previous_ = second == second_ + 1 ? current_ : Duration{};
      current_ = {};
      second_ = second;
    }
    current_ += busy;
  }

  [[nodiscard]] bool saturated(Instant now) const {
    const auto second = now.time_since_epoch() / 1s;
    return second <= second_ + 1 && (second == second_ ? previous_ : current_) > 900ms;
  }

 private:
  std::int64_t second_ = 0;
  Duration current_{};
  Duration previous_{};
};

}  // namespace mirrorlab::sim
