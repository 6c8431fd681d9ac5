#include "replicator/live/config/unsupported.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "replicator/live/client.hpp"
#include "replicator/live/config/security.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::live {
namespace {

using settings::Assignment;
using settings::Assignments;
using settings::Role;
using settings::Warnings;

struct Hazard {
  std::string_view key;
  std::string_view harmless;  // Values, separated by commas; a class without Apache's package.
  std::string_view consequence;
};

constexpr std::string_view unconverted = "records would be copied without that conversion";
constexpr std::string_view duplicates = "readers that count on exactly-once delivery would see duplicates";

constexpr std::array hazards{
    Hazard{"transforms", "", "records would be copied without their transforms"},
    Hazard{"replication.policy.class", "DefaultReplicationPolicy, IdentityReplicationPolicy",
           "copies would go to topics with other names"},
    Hazard{"topic.filter.class", "DefaultTopicFilter", "topics that it holds back would be copied"},
    Hazard{"config.property.filter.class", "DefaultConfigPropertyFilter", "copies would get other settings"},
    Hazard{"key.converter", "ByteArrayConverter", unconverted},
    Hazard{"value.converter", "ByteArrayConverter", unconverted},
    Hazard{"header.converter", "ByteArrayConverter", unconverted},
    Hazard{"offsets.storage.topic", "", "the offsets in that topic would be missed, and everything copied again"},
    Hazard{"exactly.once.source.support", "disabled, preparing", duplicates},
    Hazard{"exactly.once.support", "requested", duplicates},
    Hazard{"transactional.id", "", duplicates},
};

// Beside those that the catalogue sets aside.
constexpr std::array unsupported_prefixes{"sync.topic.acls.",
                                          "sync.topic.configs.",
                                          "metric.reporters",
                                          "forwarding.admin.class",
                                          "use.defaults.from",
                                          "topic.creation.",
                                          "errors.log.",
                                          "errors.retry.",
                                          "session.timeout.ms",
                                          "heartbeat.interval.ms",
                                          "scheduled.rebalance.max.delay.ms"};

// Each of these would break the driver's own use of its clients.
constexpr std::array reserved{"allow.auto.create.topics",
                              "auto.commit.",
                              "delivery.report.only.error",
                              "enable.auto.",
                              "enable.partition.eof",
                              "enabled_events",
                              "group.",
                              "log.queue",
                              "metadata.broker.list",
                              "offset.store.",
                              "partition",
                              "statistics.interval.ms",
                              "topic.blacklist"};

bool starts_with_any(std::string_view key, const auto& prefixes) {
  return std::ranges::any_of(prefixes, [&](const char* prefix) { return key.starts_with(prefix); });
}

void refuse_hazards(const Assignments& assignments) {
  for (const Hazard& hazard : hazards) {
    const Assignment* given = settings::winner(assignments, hazard.key);
    if (given == nullptr) continue;
    auto value = trim(given->value);
    if (value.starts_with("org.apache.kafka.")) value.remove_prefix(value.rfind('.') + 1);
    if (value.empty() || std::ranges::count(split(lowercase(hazard.harmless), ','), lowercase(value)) > 0) continue;
    throw InputError(given->entry.where, fmt::format("{} cannot be honoured: {}", given->entry.key, hazard.consequence),
                     "remove it if that is acceptable, or leave this flow to MirrorMaker 2");
  }
}

void warn_of_features(const Assignments& assignments, const settings::Catalogue& catalogue, Warnings& warnings) {
  for (const Assignment& given : assignments) {
    const settings::Key* key = catalogue.find(given.key);
    if (key == nullptr || lowercase(trim(given.value)) == "false") continue;
    if (key->role == Role::aside || key == &settings::connector_keys().emit_heartbeats) {
      warn_not_honoured(given.entry, "the replicator writes no checkpoints, heartbeats, offset syncs or group offsets",
                        warnings);
    } else if (starts_with_any(given.key, unsupported_prefixes)) {
      warn_not_honoured(given.entry, "the replicator has nothing like it", warnings);
    }
  }
}

}  // namespace

void warn_not_honoured(const settings::Entry& entry, std::string_view reason, Warnings& warnings) {
  settings::warn(warnings, entry.where, fmt::format("{} is not honoured: {}", entry.key, reason), "");
}

void check_support(const settings::Parts& parts, Warnings& warnings) {
  for (const auto* assignments : {&parts.connector, &parts.worker, &parts.producer}) refuse_hazards(*assignments);
  warn_of_features(parts.connector, settings::connector_keys(), warnings);
  warn_of_features(parts.worker, settings::worker_keys(), warnings);
}

Properties unmodelled_properties(settings::ClientRole role, const Assignments& given, Warnings& warnings) {
  Properties properties;
  for (const Assignment& assignment : given) {
    const settings::Key* java = settings::java_keys(role).find(assignment.key);
    const settings::Key* native = settings::librdkafka_keys(role).find(assignment.key);
    const settings::Key* key = java != nullptr ? java : native;
    if (key == nullptr || key->role == Role::modelled || is_access_key(assignment.key)) continue;
    if (native != nullptr && native->role == Role::modelled) continue;
    const std::string value(trim(assignment.value));
    if (native == nullptr || !native->life.contains(linked_client().version)) {
      // Resolving the mirror has named the others.
      if (key->role == Role::irrelevant)
        warn_not_honoured(assignment.entry, "librdkafka has nothing like it", warnings);
    } else if (starts_with_any(assignment.key, reserved)) {
      if (value != "false") warn_not_honoured(assignment.entry, "the replicator decides that itself", warnings);
    } else if (property_problem(assignment.key, value)) {
      throw InputError(assignment.entry.where,
                       fmt::format("librdkafka refuses {}", settings::shown_entry(assignment.entry)),
                       "write a value that its CONFIGURATION.md allows");
    } else {
      properties[assignment.key] = value;
    }
  }
  return properties;
}

}  // namespace mirrorlab::live
