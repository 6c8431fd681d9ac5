#pragma once

#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {

// Call the second once the topics that mirrors make exist.
Pipeline read_spark(Reading& reading, const Node& node);
void read_spark_topics(Reading& reading, const Node& node, Pipeline& pipeline);

}  // namespace mirrorlab::reader
