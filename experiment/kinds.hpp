#pragma once

#include <optional>
#include <string_view>

#include "experiment/metrics.hpp"
#include "experiment/scenario.hpp"

// What can be asked of a pipeline of any kind.
namespace mirrorlab {

// As a scenario writes it.
std::string_view kind_of(const Pipeline& pipeline);

// A mirror and a cdc pipeline run the replication core, and write to Kafka. These are empty for the other kinds.
std::optional<int> target_cluster(const Pipeline& pipeline);
const settings::ProducerConfig* producer_of(const Pipeline& pipeline);

// The metrics that its kind adds to those of every pipeline.
std::optional<MetricOwner> added_metrics(const Pipeline& pipeline);

}  // namespace mirrorlab
