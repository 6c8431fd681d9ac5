#include "settings/formats/auto_restart.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/formats/connect.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

constexpr const char* enabled_key = "autoRestart.enabled";
constexpr const char* most_key = "autoRestart.maxRestarts";

void require_known(const Entry& entry) {
  if (!has_placeholder(entry.value)) return;
  throw InputError(entry.where,
                   fmt::format("autoRestart.{} holds a placeholder, and the simulation needs its value", entry.key),
                   "give the pipeline `restart_after`, in the scenario or with --set");
}

}  // namespace

Duration AutoRestart::backoff(std::int64_t restarts) {
  return std::chrono::minutes(std::min<std::int64_t>(restarts * restarts + restarts, 60));
}

std::optional<AutoRestart> auto_restart_of(const MirrorConfig& mirror) {
  const auto& origins = mirror.connector_origins;
  const auto enabled = origins.find(enabled_key);
  if (enabled == origins.end()) return std::nullopt;
  require_known(enabled->second);
  AutoRestart restart{.where = enabled->second.where};
  if (const auto most = origins.find(most_key); most != origins.end()) {
    require_known(most->second);
    restart.most_restarts = parse_integer(most->second.value);
  }
  return restart;
}

void note_auto_restart(const Connector& connector, MirrorConfig& mirror) {
  if (!connector.auto_restart) return;
  mirror.connector_origins[enabled_key] = *connector.auto_restart;
  const auto& most = connector.most_restarts;
  if (!most) return;
  if (!has_placeholder(most->value) && !parse_integer(most->value)) {
    throw InputError(most->where, fmt::format("{} is not a whole number", shown_entry(*most)),
                     "write one, or remove it for no limit");
  }
  mirror.connector_origins[most_key] = *most;
}

void drop_auto_restart(MirrorConfig& mirror) {
  mirror.connector_origins.erase(enabled_key);
  mirror.connector_origins.erase(most_key);
}

}  // namespace mirrorlab::settings
