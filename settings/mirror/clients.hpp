#pragma once

#include "settings/mirror/parts.hpp"

namespace mirrorlab::settings {

// What a Java client is given, with what Connect and MirrorMaker impose on it.
Assignments data_producer_assignments(const MirrorInput& input, const Assignments& given);
Assignments task_consumer_assignments(const MirrorInput& input, Assignments all, Remarks remarks);

// Builds a flow's four clients as Connect and MirrorMaker do, with what they impose on each.
void read_clients(const MirrorInput& input, const Parts& parts, MirrorConfig& mirror, Remarks remarks);

}  // namespace mirrorlab::settings
