#pragma once

#include <algorithm>

#include "base/units.hpp"
#include "sim/meter.hpp"

namespace mirrorlab::sim {

// Serves reads and writes in order at one rate. Each call returns when its caller may go on.
class Disk {
 public:
  explicit Disk(BytesPerSecond rate) : rate_(rate) {}

  Instant read(Instant now, Bytes size) {
    const auto busy = transfer_time(size, rate_ / slowdown_);
    meter_.add(now, busy);
    free_at_ = std::min(std::max(free_at_, now) + busy, never);
    return free_at_;
  }

  // The page cache absorbs a burst, so a writer waits only once the disk is behind. A real cache absorbs minutes of
  // overload; that would hide, in a short run, a disk that cannot keep up.
  Instant write(Instant now, Bytes size) { return std::max(now, read(now, size) - write_behind); }

  void slow_by(double factor) { slowdown_ *= factor; }
  [[nodiscard]] bool saturated(Instant now) const { return free_at_ > now + write_behind || meter_.saturated(now); }

 private:
  static constexpr Duration write_behind = 100ms;

  BytesPerSecond rate_;
  double slowdown_ = 1;
  Instant free_at_;
  Meter meter_;
};

}  // namespace mirrorlab::sim
