#pragma once

#include "settings/mirror/parts.hpp"

namespace mirrorlab::settings {

// Builds a flow's four clients as Connect and MirrorMaker do, with what they impose on each.
void read_clients(const MirrorInput& input, const Parts& parts, MirrorConfig& mirror, Warnings& warnings);

}  // namespace mirrorlab::settings
