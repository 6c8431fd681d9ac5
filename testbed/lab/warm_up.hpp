#pragma once

#include <deque>

#include "testbed/lab/cluster.hpp"

namespace mirrorlab::lab {

// Sends some records through every broker that the lab started, into a topic that no mirror copies. A fresh JVM takes
// far longer over its first requests than a cluster in service does, which would pass for the pipeline's lag.
void warm_up(const std::deque<LiveCluster>& clusters);

}  // namespace mirrorlab::lab
