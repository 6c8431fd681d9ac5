#pragma once

#include "settings/mirror_config.hpp"
#include "settings/values.hpp"

namespace mirrorlab::settings {

// Reads which topics a flow copies, under what names and with which settings. The mirror's aliases must be set.
void read_topics(const Values& connector, Version version, MirrorConfig& mirror);

// Reads the replication factor of every topic that a flow creates.
void read_replica_needs(const Values& connector, const Values& worker, Version version, MirrorConfig& mirror);

}  // namespace mirrorlab::settings
