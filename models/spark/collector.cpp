#include "models/spark/collector.hpp"

#include <algorithm>

namespace mirrorlab::spark {
namespace {

using Kind = settings::spark::Collector;

// A record is copied out of its buffer, converted, and wrapped in several objects.
constexpr Bytes garbage_copies = 2;
constexpr Bytes garbage_a_record = 300;
constexpr int most_parallel_threads = 8;

}  // namespace

Collector::Collector(Context& context, sim::Host& host)
    : context_(context),
      host_(host),
      background_(host.cpu, [] {}),
      pause_timer_(host.gate.loop(), [this] { host_.thaw(); }) {}

Collector::~Collector() {
  if (pausing()) host_.thaw();
}

double Collector::pause_share() const {
  switch (context_.config.collector) {
    case Kind::serial:
    case Kind::parallel: break;
    case Kind::cms: return context_.job.costs.cms_pause_share;
    case Kind::g1: return context_.job.costs.g1_pause_share;
    case Kind::concurrent: return 0;
  }
  return 1;
}

void Collector::make_garbage(Count records, Bytes payload, Bytes live) {
  const Bytes heap = context_.job.heap;
  const Bytes free = std::max(heap - live, heap / 100);
  garbage_ += garbage_copies * payload + garbage_a_record * records;
  if (garbage_ < free || pausing()) return;
  const Count collections = garbage_ / free;
  garbage_ %= free;

  const Costs& costs = context_.spec.costs;
  const double fill = std::min(ratio(live, heap), 1.0);
  Duration work = times(scaled(cost_of_bytes(costs.gc_megabyte, live), fill * fill), collections);
  if (context_.config.collector == Kind::serial) work = times(work, std::min(host_.cpu.cores(), most_parallel_threads));
  Duration pause = work;
  if (background_.busy()) {
    // The last cycle has not ended, so this one stops everything: a concurrent mode failure.
    ++context_.spark.concurrent_gc_failures;
    background_.cancel();
  } else {
    pause = scaled(work, pause_share());
    if (pause < work) background_.work(work - pause);
  }
  pause += times(costs.gc_pause, collections);
  if (pause == Duration{}) return;
  context_.stats.gc_time += pause;
  host_.freeze();
  pause_timer_.set_after(pause);
}

}  // namespace mirrorlab::spark
