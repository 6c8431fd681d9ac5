#include "models/pipeline/heap.hpp"

#include <algorithm>

namespace mirrorlab::pipeline {
namespace {

// A record is copied out of the response, converted, and wrapped in several objects.
constexpr Bytes garbage_copies = 2;
constexpr Bytes garbage_a_record = 300;

}  // namespace

Heap::Heap(sim::Host& host, Bytes limit, bool collected, const Costs& costs, PipelineStats& stats,
           sim::Callback exhausted)
    : host_(host),
      limit_(limit),
      collected_(collected),
      costs_(costs),
      stats_(stats),
      pause_timer_(host.gate.loop(), [this] { host_.thaw(); }),
      exhausted_timer_(host.gate.loop(), std::move(exhausted)) {
  grow_by(collected ? costs.heap_base : 0);
}

Heap::~Heap() {
  if (collecting()) host_.thaw();
}

void Heap::grow_by(Bytes change) {
  live_ += change;
  stats_.memory_peak = std::max(stats_.memory_peak, std::min(live_, limit_));
  if (live_ > limit_) exhausted_timer_.set_now();
}

void Heap::make_garbage(Count records, Bytes payload) {
  garbage_ += garbage_copies * payload + garbage_a_record * records;
  if (!collected_ || garbage_ < limit_ - live_ || collecting()) return;
  garbage_ = 0;
  const double fill = std::min(ratio(live_, limit_), 1.0);
  const Duration pause = costs_.gc_pause + scaled(cost_of_bytes(costs_.gc_megabyte, live_), fill * fill);
  if (pause == Duration{}) return;
  stats_.gc_time += pause;
  host_.freeze();
  pause_timer_.set_after(pause);
}

}  // namespace mirrorlab::pipeline
