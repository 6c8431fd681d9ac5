#pragma once

#include "settings/formats/connect.hpp"
#include "settings/mirror/parts.hpp"

// One mirror on a Connect cluster, as it would really run. The `file` of each MirrorInput here is not read.
namespace mirrorlab::settings {

struct ConnectFlow {
  const ConnectCluster& cluster;
  const Connector& connector;  // Has an empty config if only the workers' properties were given.
};

// For each source connector, a name by which `flow` picks it out.
std::vector<std::string> flow_names(const std::vector<ConnectCluster>& clusters);

// The source connector that `input.flow` names, by its aliases, its name or its resource's name; or else the only one.
// Throws InputError if that is not clear.
ConnectFlow choose_flow(const std::vector<ConnectCluster>& clusters, const MirrorInput& input, Warnings& warnings);

// What each part is given by the files and the scenario. Warns of each line that does not do what it seems to.
Parts share_out(const ConnectFlow& flow, const MirrorInput& input, Remarks remarks);

// Throws InputError where the connector would not start. The result's origins also hold connector.class, with the
// connector's declaration, and the workers' bootstrap.servers: settings/formats/placement.hpp goes by those.
MirrorConfig resolve_mirror(const ConnectFlow& flow, const MirrorInput& input, Warnings& warnings);

// The lines of an mm2.properties that tune the resolved flow as these files do.
Entries dedicated_equivalent(const ConnectFlow& flow, const MirrorInput& input, const MirrorConfig& mirror);

}  // namespace mirrorlab::settings
