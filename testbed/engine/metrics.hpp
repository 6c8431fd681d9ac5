#pragma once

#include "testbed/engine/testbed.hpp"

// Writes what a run found under the names of the interface.
namespace mirrorlab::engine {

void add_cluster(Result& result, kafka::Cluster& cluster, Count unwritten);

}  // namespace mirrorlab::engine
