#pragma once

#include <deque>

#include "testbed/lab/cluster.hpp"

namespace mirrorlab::lab {

// Writes the config that a worker of a pipeline needs, and returns the command that starts it.
Words worker_command(const Bench& bench, const std::deque<LiveCluster>& clusters, int pipeline, int worker);

}  // namespace mirrorlab::lab
