#pragma once

#include "replicator/live/config/flow_config.hpp"
#include "replicator/live/news.hpp"
#include "replicator/live/position_store.hpp"

namespace mirrorlab::live {

// Which tasks this process runs: those whose number leaves `index` when divided by `workers`.
struct Share {
  int index = 0;
  int workers = 1;
};

struct FlowOptions {
  Share share;
  Duration report_interval = 5s;
};

// Copies until cancelled, or until every task has failed for good, and returns whether no task ever failed.
// Throws RunError if it cannot start.
bool run_flow(const FlowConfig& config, const FlowOptions& options, const Listener& listener,
              const Cancelled& cancelled);

}  // namespace mirrorlab::live
