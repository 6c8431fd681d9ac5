#pragma once

#include "settings/formats/connect.hpp"
#include "settings/formats/node.hpp"

namespace mirrorlab::settings {

// From {"name": ..., "config": {...}}, from the bare config, or from any list or map of those. Throws if there is none.
std::vector<Connector> read_connectors(const Node& json, Remarks remarks);

// From properties that hold connector.class.
Connector connector_from(const Entries& entries);

}  // namespace mirrorlab::settings
