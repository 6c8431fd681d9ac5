#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "replicator/live/properties.hpp"

namespace mirrorlab::init {

// What was written to one partition during a sample.
struct PartitionFlow {
  std::string topic;
  int partition = 0;
  Offset first = 0;
  Offset end = 0;
  double rate = 0;                    // Records a second.
  std::optional<double> record_size;  // The mean of key, value and headers, uncompressed.
};

// Reads the newest records of the busiest partitions, each topic's busiest first, for at most `patience`. Sets their
// `record_size`, and takes transaction markers out of their `rate`. `tick` is called often, and may throw.
void measure_records(const live::Properties& access, std::vector<PartitionFlow>& flows, Duration patience,
                     const std::function<void()>& tick);

}  // namespace mirrorlab::init
