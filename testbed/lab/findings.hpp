#pragma once

#include "testbed/lab/tail.hpp"
#include "testbed/lab/workers.hpp"

namespace mirrorlab::lab {

// A run that is over, with its targets read back.
struct Evidence {
  const Bench& bench;
  const Layout& layout;
  const std::deque<LiveCluster>& clusters;
  const std::deque<Workers>& pipelines;
  const Tail& tail;
  Ledger& ledger;
  std::optional<audit::FaultWindow> faults;
  std::optional<Instant> loads_finished;
};

// Adds the metrics, tables, timeline and explanations. What a live run cannot measure is null.
void add_findings(Result& result, const Evidence& evidence);

}  // namespace mirrorlab::lab
