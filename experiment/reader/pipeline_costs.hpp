#pragma once

#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {

// As read_costs(), for a pipeline, whose defaults follow its Kafka client.
Costs read_pipeline_costs(Reading& reading, const Node* node, settings::ClientFamily client);

}  // namespace mirrorlab::reader
