#pragma once

#include "testbed/engine/testbed.hpp"
#include "testbed/explain/outcome.hpp"

// Writes what a run found under the names of the interface.
namespace mirrorlab::engine {

void add_pipeline(Result& result, const pipeline::Pipeline& pipeline, const explain::Outcome& outcome);
void add_cluster(Result& result, kafka::Cluster& cluster, Count unwritten);

}  // namespace mirrorlab::engine
