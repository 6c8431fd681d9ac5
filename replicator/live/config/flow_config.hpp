#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replicator/live/properties.hpp"
#include "settings/mirror_config.hpp"

namespace mirrorlab::live {

// One flow as the simulation would read it, and what only a real one needs.
struct FlowConfig {
  std::string name;  // "A->B"
  settings::MirrorConfig mirror;
  Properties consumer;
  Properties producer;
  Properties offsets_consumer;
  Properties offsets_producer;
  Properties source_admin;
  Properties target_admin;
  settings::Entries offsets_config;  // Of that topic, should it have to be created.
  Duration admin_timeout = 20s;
  Duration refresh_interval = 10min;  // `forever` when off.
};

// The flow that is named, or else every enabled one. Warns of each key that cannot be honoured, and throws InputError
// where going on without it would be unsafe.
std::vector<FlowConfig> read_flows(const settings::Entries& file, const Location& where, settings::Dialect dialect,
                                   const std::optional<settings::Entry>& flow, settings::Warnings& warnings);

}  // namespace mirrorlab::live
