#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "testbed/engine/testbed.hpp"

// Ways to watch a pipeline of any kind.
namespace mirrorlab::engine {

inline constexpr std::size_t samples_a_second = 10;

// Calls back at random moments from warmup to duration, as a profiler samples: fixed ones would fall in step with the
// ticks of the load.
class Profiler {
 public:
  Profiler(Testbed& bed, const Pipeline& pipeline, sim::Callback sample);

  void start() { timer_.set(Instant{bed_.scenario.warmup}); }

 private:
  void on_timer();

  Testbed& bed_;
  Random random_;
  sim::Callback sample_;
  sim::Timer timer_;
};

class CpuMeter {
 public:
  explicit CpuMeter(int workers) : busy_times_(workers) {}

  // Call ten times a second for each worker. Returns the share of its cores that it used over the last second.
  double measure(int worker, sim::Cpu& cpu);

 private:
  std::vector<std::deque<Duration>> busy_times_;
};

}  // namespace mirrorlab::engine
