#include "settings/mirror/topics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/format.hpp"
#include "base/text.hpp"
#include "replicator/core/pattern.hpp"
#include "replicator/core/topics.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

constexpr std::string_view identity_policy = "org.apache.kafka.connect.mirror.IdentityReplicationPolicy";

std::vector<std::string> read_patterns(const Values& values, const Key& key) {
  auto patterns = values.list(key);
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    const auto& pattern = patterns[index];
    const auto which = fmt::format("pattern {} of {}", index + 1, values.spelling(key));
    if (const auto problem = core::pattern_problem(pattern)) {
      const bool is_valid_in_java = problem->find("valid in Java") != std::string::npos;
      values.refuse(is_valid_in_java ? Flaw::not_modelled : Flaw::topic_filter, {key},
                    fmt::format("{} cannot be used: {}", which, *problem),
                    is_valid_in_java
                        ? "keep the real file as it is, and give Mirrorlab a copy with plainer patterns"
                        : "write regular expressions with commas only between them, as in orders.*, payments");
    } else if (pattern.find_first_of(" \"'#") != std::string::npos) {
      values.warn(Flaw::topic_filter, {key},
                  fmt::format("{} holds a blank, a quote or a comment, which no name does", which),
                  "separate patterns with commas, without quotes, and keep comments on their own lines");
    }
  }
  return patterns;
}

// The old name counts only where the new one is not set.
std::vector<std::string> read_exclusions(const Values& values, const Key& key, const Key& old_name) {
  if (!values.is_set(old_name)) return read_patterns(values, key);
  if (!values.is_set(key)) return read_patterns(values, old_name);
  values.warn(Flaw::overridden, {old_name},
              fmt::format("{} is ignored: {} overrides it", values.spelling(old_name), values.spelling(key)),
              fmt::format("list every pattern in {}", values.spelling(key)));
  return read_patterns(values, key);
}

core::NamingPolicy read_naming(const Values& values, Version version) {
  const Key& key = connector_keys().policy;
  const auto name = values.text(key);
  const std::string default_policy(*key.default_in(version));
  if (name == default_policy) return core::NamingPolicy::prefixed;
  if (name == identity_policy && version >= Version{3, 0}) return core::NamingPolicy::identity;
  if (name == identity_policy) {
    values.refuse(Flaw::bad_value, {key},
                  fmt::format("IdentityReplicationPolicy is new in Kafka 3.0, and this is {}", version.text()),
                  "use a newer client, or set source.cluster.alias and replication.policy.separator to nothing");
    return core::NamingPolicy::identity;
  }
  if (name.find('.') == std::string::npos || name.find_first_of(" \"'#") != std::string::npos) {
    values.refuse(Flaw::bad_value, {key}, fmt::format("{} is not the full name of a class", values.describe(key)),
                  fmt::format("write {} or {}, alone on the line", default_policy, identity_policy));
  }
  values.warn(Flaw::not_modelled, {key},
              fmt::format("{} is not modelled: copies are named as by DefaultReplicationPolicy", values.describe(key)),
              fmt::format("if that class keeps names, simulate it as {}", identity_policy));
  return core::NamingPolicy::prefixed;
}

void require_legal_in_names(const Values& values, const Key& key, std::string_view text) {
  const auto is_legal = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '_' || letter == '-';
  };
  if (!values.is_set(key) || std::ranges::all_of(text, is_legal)) return;
  values.refuse(
      Flaw::bad_value, {key},
      fmt::format("no copy could be created: {} puts a character in its name that Kafka refuses", values.spelling(key)),
      "use only letters, digits, dots, hyphens and underscores, with no quotes and nothing after them");
}

void add_need(const Values& values, const Key& key, bool on_source, MirrorConfig& mirror) {
  if (values.number(key) == 0) {
    values.refuse(Flaw::bad_value, {key}, fmt::format("no topic can be created with {}", values.describe(key)),
                  "use 1 or more, or -1 for the broker's default");
  }
  mirror.replica_needs.push_back({key.name, values.small_number(key), on_source, values.origin(key)});
}

}  // namespace

void read_topics(const Values& connector, Version version, MirrorConfig& mirror) {
  const auto& keys = connector_keys();
  auto& rules = mirror.topics;
  rules.source_alias = connector.is_set(keys.source_alias) ? connector.text(keys.source_alias) : mirror.source_alias;
  rules.target_alias = connector.is_set(keys.target_alias) ? connector.text(keys.target_alias) : mirror.target_alias;
  rules.include = read_patterns(connector, keys.topics);
  rules.exclude = read_exclusions(connector, keys.topics_exclude, keys.topics_blacklist);
  rules.naming = read_naming(connector, version);
  rules.separator = connector.untrimmed(keys.separator);  // The policy takes it as written.
  rules.any_internal_suffix = version < Version{4, 0};
  rules.replicate_heartbeats = connector.flag(keys.replicate_heartbeats);
  if (rules.naming == core::NamingPolicy::prefixed) {
    require_legal_in_names(connector, keys.source_alias, rules.source_alias);
    require_legal_in_names(connector, keys.separator, rules.separator);
  } else if (rules.source_alias == rules.target_alias) {
    connector.warn(
        Flaw::topic_filter, {keys.source_alias, keys.target_alias},
        "the source and target have one alias, so IdentityReplicationPolicy takes every topic for a cycle and copies "
        "none",
        "remove source.cluster.alias and target.cluster.alias");
  }

  mirror.uncopied_topic_keys = read_exclusions(connector, keys.configs_exclude, keys.configs_blacklist);
  // From 2.8 a topic gets its settings as it is created, and not only from the periodic sync.
  if (version < Version{2, 8} && !connector.flag(keys.sync_configs)) mirror.uncopied_topic_keys = {".*"};
}

void read_replica_needs(const Values& connector, const Values& worker, Version version, MirrorConfig& mirror) {
  const auto& keys = connector_keys();
  add_need(connector, keys.replication_factor, false, mirror);
  for (const Key* key :
       {&worker_keys().offsets_replicas, &worker_keys().config_replicas, &worker_keys().status_replicas}) {
    if (worker.number(*key) < 0 && version < Version{2, 6}) {
      worker.refuse(Flaw::bad_value, {*key}, fmt::format("{} is allowed only from Kafka 2.6", worker.describe(*key)),
                    "use 1 or more");
    }
    add_need(worker, *key, false, mirror);
  }
  if (connector.flag(keys.emit_syncs)) {
    add_need(connector, keys.syncs_replicas, connector.text(keys.syncs_location) == "source", mirror);
  }
  mirror.emits_heartbeats = connector.flag(keys.emit_heartbeats);
  if (mirror.emits_heartbeats) add_need(connector, keys.heartbeats_replicas, false, mirror);
  if (connector.flag(keys.emit_checkpoints)) add_need(connector, keys.checkpoints_replicas, false, mirror);
}

Entries copied_topic_entries(const MirrorConfig& mirror, const Entries& source_topic) {
  if (source_topic.empty()) return {};  // Compiling the patterns for each topic of a fleet would take seconds.
  const core::PatternList uncopied(mirror.uncopied_topic_keys);
  Entries copied = source_topic;
  std::erase_if(copied, [&](const Entry& entry) { return uncopied.matches(entry.key); });
  return copied;
}

void check_replication_factors(const MirrorConfig& mirror, int source_brokers, int target_brokers,
                               const Location& pipeline, Warnings& warnings) {
  for (const bool on_source : {false, true}) {
    const int brokers = on_source ? source_brokers : target_brokers;
    const auto cluster = fmt::format("the {} has {}", on_source ? "source" : "target", counted(brokers, "broker"));
    std::vector<std::string> defaults;
    for (const auto& need : mirror.replica_needs) {
      if (need.on_source != on_source || need.replicas <= brokers) continue;
      if (need.origin && !has_placeholder(need.origin->value)) {
        throw InputError(
            need.origin->where,
            fmt::format("MirrorMaker 2 cannot create its topics: {}, but {}", shown_entry(*need.origin), cluster),
            fmt::format("lower it to {}, or add brokers", brokers));
      }
      if (!need.origin) defaults.push_back(need.key);
    }
    if (defaults.empty()) continue;
    warn(warnings, pipeline,
         fmt::format("{}, too few for MirrorMaker 2's default replication factors; it is simulated as if they were {}",
                     cluster, brokers),
         fmt::format("in the real file, set {} to {}", join(defaults, ", "), brokers));
  }
}

}  // namespace mirrorlab::settings
