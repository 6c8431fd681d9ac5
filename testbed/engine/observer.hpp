#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "models/pipeline/pipeline.hpp"
#include "testbed/engine/testbed.hpp"
#include "testbed/explain/outcome.hpp"

namespace mirrorlab::engine {

// Watches a mirror or a cdc pipeline through a run, and gathers its outcome.
class Observer {
 public:
  // `number` is the pipeline's in the audit.
  Observer(Testbed& bed, pipeline::Pipeline& pipeline, int number);

  void start();
  // Ten times a second. `sources_finished` means that the loads will add nothing more.
  audit::Reading sample(bool sources_finished);
  [[nodiscard]] explain::Outcome conclude(std::optional<audit::FaultWindow> faults) const;

 private:
  void charge_holdups();
  void measure_cpu();

  Testbed& bed_;
  int number_;
  pipeline::Pipeline& pipeline_;
  Random random_;
  std::vector<explain::TaskOutcome> tasks_;
  std::vector<std::deque<Duration>> busy_times_;  // By worker, over the last second.
  std::optional<Instant> drained_at_;
  sim::Timer holdup_timer_;
};

}  // namespace mirrorlab::engine
