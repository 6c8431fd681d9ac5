#pragma once

#include "testbed/lab/bench.hpp"
#include "testbed/lab/lab.hpp"

namespace mirrorlab::lab {

// Starts the clusters and workers, runs the loads and faults, and audits. The result lacks versions and verdicts.
Result carry_out(const Bench& bench, const Progress& progress);

}  // namespace mirrorlab::lab
