#pragma once

#include <map>
#include <optional>

#include <limits>
#include "models/kafka/world.hpp"
#include "models/pipeline/pipeline.hpp"
#include "settings/formats/auto_restart.hpp"

namespace mirrorlab::mirror {

// What watches over a mirror on Kubernetes: Strimzi's operator, which restarts failed tasks if it is asked to, and the
// kubelet, which restarts a worker that ran out of heap.
class StrimziOperator {
 public:
  StrimziOperator(pipeline::Pipeline& pipeline, const std::optional<settings::AutoRestart>& auto_restart);

  void worker_started(pipeline::Worker& worker);
  void worker_ended(const pipeline::Worker& worker);
  void worker_ran_out_of_heap(int worker);

 private:
  struct Pod {
    pipeline::Worker* process = nullptr;
    Instant started_at;
    Duration backoff{};
  };

  void reconcile();

  pipeline::Pipeline& pipeline_;
  std::int64_t most_restarts_ = std::numeric_limits<std::int64_t>::max();
  std::map<int, Pod> pods_;
  std::int64_t restarts_ = 0;
  Instant restarted_at_;
  sim::Timer round_;
  sim::Agenda agenda_;
};

}  // namespace mirrorlab::mirror
