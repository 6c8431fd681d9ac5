#pragma once

#include <optional>
#include <vector>

#include "models/pipeline/pipeline.hpp"
#include "testbed/engine/probes.hpp"
#include "testbed/explain/outcome.hpp"

namespace mirrorlab::engine {

// Watches a mirror or a cdc pipeline through a run, and gathers its outcome.
class Observer {
 public:
  // `number` is the pipeline's in the audit.
  Observer(Testbed& bed, pipeline::Pipeline& pipeline, int number);

  void start() { profiler_.start(); }
  // Ten times a second. `sources_finished` means that the loads will add nothing more.
  audit::Reading sample(bool sources_finished);
  [[nodiscard]] explain::Outcome conclude(std::optional<audit::FaultWindow> faults) const;

 private:
  void charge_holdups();
  void measure_cpu();

  Testbed& bed_;
  int number_;
  pipeline::Pipeline& pipeline_;
  std::vector<explain::TaskOutcome> tasks_;
  CpuMeter cpu_;
  std::optional<Instant> drained_at_;
  Profiler profiler_;
};

}  // namespace mirrorlab::engine
