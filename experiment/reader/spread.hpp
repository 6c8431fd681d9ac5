#pragma once

#include <vector>

#include "experiment/reader/values.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab::reader {

// How a load's `skew`, `keys` or `weights` divide it among these topics' partitions. Idle partitions are left out.
std::vector<LoadShare> read_shares(const Section& load, const Cluster& cluster, const std::vector<int>& topics);

}  // namespace mirrorlab::reader
