#include "testbed/engine/probes.hpp"

#include <algorithm>

namespace mirrorlab::engine {

Profiler::Profiler(Testbed& bed, const Pipeline& pipeline, sim::Callback sample)
    : bed_(bed),
      random_(bed.world.random.fork("observer " + pipeline.name)),
      sample_(std::move(sample)),
      timer_(bed.loop, [this] { on_timer(); }) {}

void Profiler::on_timer() {
  sample_();
  const Duration mean_gap = std::clamp<Duration>((bed_.scenario.duration - bed_.scenario.warmup) / 1000, 1ms, 100ms);
  const Instant next = bed_.now() + random_.between(mean_gap / 2, mean_gap * 3 / 2);
  if (next <= bed_.loads_end()) timer_.set(next);
}

double CpuMeter::measure(int worker, sim::Cpu& cpu) {
  auto& times = busy_times_[worker];
  times.push_back(cpu.busy_time());
  if (times.size() > samples_a_second + 1) times.pop_front();
  return to_seconds(times.back() - times.front()) / cpu.cores();
}

}  // namespace mirrorlab::engine
