#pragma once

#include "settings/formats/connect.hpp"
#include "settings/formats/node.hpp"

namespace mirrorlab::settings {

// What Strimzi's operator makes of each KafkaMirrorMaker2 among the documents, in either schema. Throws InputError if
// there is none, or if the operator would refuse one.
std::vector<ConnectCluster> read_strimzi(const std::vector<Node>& documents, const std::string& file, Remarks remarks);

}  // namespace mirrorlab::settings
