#pragma once

#include <optional>

#include "settings/mirror_config.hpp"

namespace mirrorlab::settings {

struct Connector;

// How Strimzi's operator restarts a connector's failed tasks.
struct AutoRestart {
  static constexpr Duration period = 2min;  // Of its rounds, the only times at which it sees a failure.

  std::optional<std::int64_t> most_restarts;
  Location where;

  // From the last of so many restarts to the next.
  [[nodiscard]] static Duration backoff(std::int64_t restarts);
};

// Empty if no operator restarts this mirror's tasks.
std::optional<AutoRestart> auto_restart_of(const MirrorConfig& mirror);

// These two set and clear what auto_restart_of reads, among the connector's origins.
void note_auto_restart(const Connector& connector, MirrorConfig& mirror);
void drop_auto_restart(MirrorConfig& mirror);

}  // namespace mirrorlab::settings
