#pragma once

#include "experiment/costs.hpp"
#include "experiment/pipeline_stats.hpp"
#include "sim/topology.hpp"

namespace mirrorlab::pipeline {

// A worker's memory. On a JVM, garbage fills what the buffers leave free, so pauses come more often and last longer
// as they grow. The shape is assumed, not measured against a real collector.
class Heap {
 public:
  Heap(sim::Host& host, Bytes limit, bool collected, const Costs& costs, PipelineStats& stats, sim::Callback exhausted);
  ~Heap();

  void grow_by(Bytes change);
  void make_garbage(Count records, Bytes payload);

  [[nodiscard]] Bytes live() const { return live_; }
  [[nodiscard]] Bytes limit() const { return limit_; }
  [[nodiscard]] bool collecting() const { return pause_timer_.armed(); }

 private:
  sim::Host& host_;
  Bytes limit_;
  bool collected_;
  const Costs& costs_;
  PipelineStats& stats_;
  Bytes live_ = 0;
  Bytes garbage_ = 0;
  sim::Timer pause_timer_;
  sim::Timer exhausted_timer_;
};

}  // namespace mirrorlab::pipeline
