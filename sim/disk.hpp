#pragma once

#include <algorithm>
#include <vector>

#include "base/units.hpp"
#include "sim/meter.hpp"

namespace mirrorlab::sim {

// Serves reads and writes in order at one rate. Each call returns when its caller may go on.
class Disk {
 public:
  explicit Disk(BytesPerSecond rate) : rate_(rate) {}

  Instant read(Instant now, Bytes size);

  // The page cache absorbs a burst, so a writer waits only once the disk is behind. A real cache absorbs minutes of
  // overload; that would hide, in a short run, a disk that cannot keep up.
  Instant write(Instant now, Bytes size) { return std::max(now, read(now, size) - write_behind); }

  // Of requests made from now on. Overlapping slowdowns multiply.
  void slow_by(double factor, Instant until = never);
  [[nodiscard]] bool saturated(Instant now) const { return free_at_ > now + write_behind || meter_.saturated(now); }

 private:
  struct Slowdown {
    double factor;
    Instant until;
  };
  static constexpr Duration write_behind = 100ms;

  Instant finish(Instant from, Duration work);

  BytesPerSecond rate_;
  std::vector<Slowdown> slowdowns_;  // The first to end comes first.
  Instant free_at_;
  Meter meter_;
};

}  // namespace mirrorlab::sim
