#pragma once

#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {

Pipeline read_xdr(Reading& reading, const Node& node);

// Reads how a load into an xdr pipeline spreads over keys. Its `pipeline` is set already, and its `cluster` becomes -1.
void read_keys(Reading& reading, const Section& section, Load& load);

}  // namespace mirrorlab::reader
