#include "sim/disk.hpp"

namespace mirrorlab::sim {

Instant Disk::read(Instant now, Bytes size) {
  const Instant begins = std::max(free_at_, now);
  free_at_ = std::min(finish(begins, transfer_time(size, rate_)), never);
  meter_.add(now, free_at_ - begins);
  return free_at_;
}

void Disk::slow_by(double factor, Instant until) {
  slowdowns_.insert(std::ranges::upper_bound(slowdowns_, until, {}, &Slowdown::until), {factor, until});
}

// What is left of a request when a slowdown ends goes on at the better rate.
Instant Disk::finish(Instant from, Duration work) {
  while (!slowdowns_.empty()) {
    double factor = 1;
    for (const Slowdown& slowdown : slowdowns_) factor *= slowdown.factor;
    const Duration left = std::max(slowdowns_.front().until - from, Duration{});
    if (scaled(work, factor) <= left) return from + scaled(work, factor);
    work -= scaled(left, 1 / factor);
    from += left;
    slowdowns_.erase(slowdowns_.begin());
  }
  return from + work;
}

}  // namespace mirrorlab::sim
