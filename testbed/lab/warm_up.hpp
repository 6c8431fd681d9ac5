#pragma once

#include <deque>

#include "testbed/lab/cluster.hpp"

namespace mirrorlab::lab {

// Has every broker that the lab started take some records and change its role, in a topic that is then deleted. A
// fresh JVM takes far longer over either than a cluster in service does, which would pass for the pipeline's lag.
void warm_up(std::deque<LiveCluster>& clusters);

}  // namespace mirrorlab::lab
