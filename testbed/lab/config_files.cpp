#include "testbed/lab/config_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/catalogue/broker.hpp"

namespace mirrorlab::lab {
namespace {

using settings::MirrorPart;

// Each begins at the start of one of a key's words.
constexpr auto outward_keys = std::to_array<std::string_view>({"bootstrap.",
                                                               "metadata.broker.list",
                                                               "zookeeper.",
                                                               "listener",
                                                               "rest.",
                                                               "ssl.",
                                                               "sasl.",
                                                               "security.",
                                                               "enable.ssl.",
                                                               "password",
                                                               "secret",
                                                               "basic.auth",
                                                               "bearer.",
                                                               "schema.registry",
                                                               "config.providers",
                                                               "metric.reporters",
                                                               "interceptor.",
                                                               "plugin.",
                                                               "client.dns.",
                                                               "https."});

std::string escaped(std::string_view text, bool is_key) {
  std::string written;
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < ' ') {
      written += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    const bool ends_a_key = std::string_view(" =:#!").find(letter) != std::string_view::npos;
    if (letter == '\\' || (ends_a_key && (is_key || written.empty()))) written += '\\';
    written += letter;
  }
  return written;
}

bool reaches_outward(std::string_view key, const std::vector<std::string>& prefixes) {
  const auto prefix = std::ranges::find_if(prefixes, [&](const std::string& one) { return key.starts_with(one); });
  if (prefix != prefixes.end()) key.remove_prefix(prefix->size());
  const std::string words = "." + lowercase(key);
  return std::ranges::any_of(outward_keys, [&](std::string_view outward) {
    return words.find("." + std::string(outward)) != std::string::npos;
  });
}

// Of keys that the model or its warnings know, these would need a plug-in, a store or an older release.
bool needs_more_than_a_broker(std::string_view key) {
  return key.ends_with(".class") || key.ends_with(".version") || key.ends_with(".overrides") ||
         key.starts_with("remote.") || key.find("local.retention") != std::string_view::npos;
}

void add_inline(Properties& properties, const settings::MirrorConfig& config, MirrorPart part,
                const settings::Entries& entries) {
  for (const auto& [key, value] : harmless(entries)) {
    if (part == MirrorPart::consumer) {
      // These spellings would beat the one that it gets.
      properties.erase(fmt::format("{}.consumer.{}", config.source_alias, key));
      properties.erase(fmt::format("{}->{}.source.consumer.{}", config.source_alias, config.target_alias, key));
    }
    properties[settings::working_spelling(config, part, key)] = value;
  }
}

// The simulation warns of a default that asks for more replicas than there are brokers, and goes on with fewer.
void fit_replication_factors(const Scenario& scenario, const MirrorSpec& mirror, Properties& properties) {
  for (const settings::ReplicaNeed& need : mirror.config.replica_needs) {
    const int brokers = scenario.clusters[need.on_source ? mirror.from : mirror.to].brokers;
    if (need.replicas <= brokers) continue;
    const auto part = need.key.find(".storage.") != std::string::npos ? MirrorPart::worker : MirrorPart::connector;
    properties[settings::working_spelling(mirror.config, part, need.key)] = std::to_string(brokers);
  }
}

}  // namespace

std::string properties_text(const Properties& properties) {
  std::string text;
  for (const auto& [key, value] : properties) text += fmt::format("{}={}\n", escaped(key, true), escaped(value, false));
  return text;
}

Properties harmless(const settings::Entries& entries, const std::vector<std::string>& prefixes) {
  Properties kept;
  for (const settings::Entry& entry : entries) {
    if (reaches_outward(entry.key, prefixes)) continue;
    kept[entry.key] = entry.value;
    if (entry.value.find("${") != std::string::npos) kept.erase(entry.key);
  }
  return kept;
}

Properties broker_properties(const Cluster& cluster) {
  Properties kept = harmless(cluster.entries);
  std::erase_if(kept, [&](const auto& entry) {
    const settings::Key* key = settings::broker_keys().find(entry.first);
    return key == nullptr || key->role == settings::Role::irrelevant || !key->life.contains(cluster.config.version) ||
           needs_more_than_a_broker(entry.first);
  });
  return kept;
}

Properties topic_properties(const Topic& topic) {
  if (topic.internal) return {{"cleanup.policy", "compact"}};
  return harmless(topic.entries);
}

Properties mirror_properties(const Scenario& scenario, const MirrorSpec& mirror, const MirrorEnds& ends) {
  const settings::MirrorConfig& config = mirror.config;
  const std::string& source = config.source_alias;
  const std::string& target = config.target_alias;
  const std::string flow = source + "->" + target;
  Properties properties = harmless(mirror.written.file, {flow + ".", source + ".", target + "."});
  add_inline(properties, config, MirrorPart::worker, mirror.written.worker);
  add_inline(properties, config, MirrorPart::connector, mirror.written.connector);
  add_inline(properties, config, MirrorPart::consumer, mirror.written.consumer);
  add_inline(properties, config, MirrorPart::producer, mirror.written.producer);
  fit_replication_factors(scenario, mirror, properties);

  properties["clusters"] = source + ", " + target;
  properties[flow + ".enabled"] = "true";
  properties[source + ".bootstrap.servers"] = ends.source;
  properties[target + ".bootstrap.servers"] = ends.target;
  if (!config.producer.client.is_java()) return properties;
  // Scanning the class path takes many seconds, once for the process and once for its worker.
  properties["plugin.discovery"] = properties[target + ".plugin.discovery"] = "service_load";
  if (properties.contains("dedicated.mode.enable.internal.rest"))
    properties["listeners"] = "http://" + ends.worker + ":0";
  return properties;
}

void confine_mirror(const Scenario& scenario, const MirrorSpec& mirror, Properties& properties) {
  std::vector<std::string> patterns;
  for (const TopicRoute& route : mirror.routes)
    patterns.push_back(join(split(scenario.clusters[mirror.from].topics[route.source].name, '.'), "[.]"));
  const auto set = [&](MirrorPart part, std::string_view key, const std::string& value) {
    properties[settings::working_spelling(mirror.config, part, key)] = value;
  };
  set(MirrorPart::connector, "topics", join(patterns, ","));
  set(MirrorPart::connector, "heartbeats.replication.enabled", "false");
  set(MirrorPart::worker, "offset.storage.topic", scenario.clusters[mirror.to].topics[mirror.offsets_topic].name);
}

}  // namespace mirrorlab::lab
