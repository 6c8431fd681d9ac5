#include "settings/formats/strimzi.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/text.hpp"
#include "settings/formats/members.hpp"
#include "settings/formats/strimzi_fields.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using Kind = Node::Kind;

constexpr const char* byte_converter = "org.apache.kafka.connect.converters.ByteArrayConverter";

struct ConnectorBlock {
  const char* field;
  ConnectorKind kind;
  const char* class_name;
};

constexpr std::array<ConnectorBlock, 3> connector_blocks{{
    {"sourceConnector", ConnectorKind::source, "MirrorSourceConnector"},
    {"checkpointConnector", ConnectorKind::checkpoint, "MirrorCheckpointConnector"},
    {"heartbeatConnector", ConnectorKind::heartbeat, "MirrorHeartbeatConnector"},
}};

const Node* map_in(const Node* map, std::string_view key) { return member_of(map, key, Kind::map); }

std::optional<Entry> field(const Node* map, std::string_view key) {
  const Node* member = member_of(map, key, Kind::scalar);
  return member != nullptr ? std::optional(entry_of(*member)) : std::nullopt;
}

Entry required(const Node& map, std::string_view path, std::string_view key) {
  if (auto entry = field(&map, key)) return std::move(*entry);
  map.refuse(fmt::format("{} has no {}, so Kubernetes refuses the resource", path, key), "add it");
}

bool says(const std::optional<Entry>& entry, std::string_view word) { return entry && lowercase(entry->value) == word; }

Assignment assigned(std::string_view key, Entry entry) {
  auto value = entry.value;
  return {std::string(key), std::move(value), std::move(entry)};
}

Assignment preset(const char* key, const char* value, const Location& where) {
  return {key, value, {key, value, where}, Layer::imposed};
}

bool is_reserved(std::string_view key) {
  static constexpr std::array prefixes{"ssl.",
                                       "sasl.",
                                       "security.",
                                       "listeners",
                                       "plugin.path",
                                       "rest.",
                                       "bootstrap.servers",
                                       "consumer.interceptor.classes",
                                       "producer.interceptor.classes"};
  static constexpr std::array exceptions{"ssl.endpoint.identification.algorithm", "ssl.cipher.suites", "ssl.protocol",
                                         "ssl.enabled.protocols"};
  const auto starts = [&](const char* prefix) { return key.starts_with(prefix); };
  return std::ranges::any_of(prefixes, starts) && std::ranges::none_of(exceptions, starts);
}

// An item of spec.clusters, or spec.target, or a mirror's source.
struct KafkaCluster {
  std::string path;
  Entry alias;
  Entry address;
  Entries config;
};

class ResourceReader {
 public:
  ResourceReader(const Node& resource, Remarks remarks)
      : resource_(resource), spec_(map_in(&resource, "spec")), remarks_(remarks) {}

  ConnectCluster read() {
    if (spec_ == nullptr) resource_.refuse("this KafkaMirrorMaker2 has no spec", "add one, or check its indentation");
    warn_of_strays(*spec_, "spec",
                   {"version",
                    "replicas",
                    "image",
                    "connectCluster",
                    "clusters",
                    "target",
                    "mirrors",
                    "resources",
                    "jvmOptions",
                    "jmxOptions",
                    "livenessProbe",
                    "readinessProbe",
                    "logging",
                    "rack",
                    "tracing",
                    "template",
                    "metrics",
                    "metricsConfig",
                    "externalConfiguration",
                    "clientRackInitImage",
                    "affinity",
                    "tolerations"},
                   remarks_);
    for_each_item("clusters",
                  [&](const Node& item, const std::string& path) { listed_.push_back(read_cluster(item, path)); });
    connect_ = {.name = field(map_in(&resource_, "metadata"), "name").value_or(Entry{}).value,
                .pods = read_pods(),
                .has_worker = true};
    read_worker();
    for_each_item("mirrors", [&](const Node& item, const std::string& path) { read_mirror(item, path); });
    return std::move(connect_);
  }

 private:
  template <typename Visit>
  void for_each_item(std::string_view key, const Visit& visit) const {
    const Node* list = member_of(spec_, key, Kind::list);
    for (std::size_t index = 0; list != nullptr && index < list->children.size(); ++index) {
      const Node& item = list->children[index];
      if (!item.is(Kind::map))
        item.refuse(fmt::format("this item of {} is not a map", key), "write its fields after the dash");
      visit(item, fmt::format("spec.{}[{}]", key, index));
    }
  }

  KafkaCluster read_cluster(const Node& node, const std::string& path) {
    if (path == "spec.target") {
      warn_of_strays(node, path,
                     {"alias", "bootstrapServers", "tls", "authentication", "config", "groupId", "configStorageTopic",
                      "statusStorageTopic", "offsetStorageTopic"},
                     remarks_);
    } else {
      warn_of_strays(node, path, {"alias", "bootstrapServers", "tls", "authentication", "config"}, remarks_);
    }
    return {path, required(node, path, "alias"), required(node, path, "bootstrapServers"),
            config_entries(map_in(&node, "config"), remarks_)};
  }

  [[nodiscard]] const KafkaCluster& listed(const Entry& reference) const {
    std::vector<std::string> aliases;
    for (const auto& cluster : listed_) {
      if (cluster.alias.value == reference.value) return cluster;
      aliases.push_back(cluster.alias.value);
    }
    throw InputError(
        reference.where,
        fmt::format("{} names no alias of spec.clusters, so the operator refuses the resource", shown_entry(reference)),
        aliases.empty() ? "list the clusters there" : "write one of " + join(aliases, ", "));
  }

  [[nodiscard]] Pods read_pods() const {
    const Node* resources = map_in(spec_, "resources");
    const Node* jvm = map_in(spec_, "jvmOptions");
    if (resources != nullptr) warn_of_strays(*resources, "spec.resources", {"limits", "requests", "claims"}, remarks_);
    if (jvm != nullptr) {
      warn_of_strays(*jvm, "spec.jvmOptions", {"-Xmx", "-Xms", "-XX", "gcLoggingEnabled", "javaSystemProperties"},
                     remarks_);
    }
    const auto initial_heap = field(jvm, "-Xms");
    // IBM's operator puts the version of its own product in this field.
    const bool is_strimzi = field(&resource_, "apiVersion").value_or(Entry{}).value.starts_with("kafka.strimzi.io");
    return {.where = spec_->where,
            .version = is_strimzi ? field(spec_, "version") : std::nullopt,
            .replicas = field(spec_, "replicas"),
            .cpu_limit = field(map_in(resources, "limits"), "cpu"),
            .memory_limit = field(map_in(resources, "limits"), "memory"),
            .memory_request = field(map_in(resources, "requests"), "memory"),
            .max_heap = field(jvm, "-Xmx"),
            .initial_heap = initial_heap ? initial_heap : field(map_in(jvm, "-XX"), "InitialRAMPercentage"),
            .heap_percentage = field(map_in(jvm, "-XX"), "MaxRAMPercentage")};
  }

  void read_worker() {
    const Node* target = map_in(spec_, "target");
    home_ =
        target != nullptr ? read_cluster(*target, "spec.target") : listed(required(*spec_, "spec", "connectCluster"));
    auto& worker = connect_.worker;
    worker = {
        preset("key.converter", byte_converter, spec_->where), preset("value.converter", byte_converter, spec_->where),
        preset("offset.storage.topic", "mirrormaker2-cluster-offsets", spec_->where),
        assigned("bootstrap.servers", {home_.path + ".bootstrapServers", home_.address.value, home_.address.where})};
    for (const auto& entry : home_.config) {
      if (is_reserved(entry.key)) {
        remarks_.warn({Flaw::overridden, entry.where,
                       fmt::format("{} is ignored: Strimzi sets such keys itself", shown_key(entry)),
                       "remove it, and use the cluster's bootstrapServers, tls and authentication"});
      } else {
        worker.push_back(assigned(entry.key, entry));
      }
    }
    if (target == nullptr) return;
    for (const auto& [name, key] : strimzi_target_fields)
      worker.push_back(assigned(key, required(*target, "spec.target", name)));
  }

  void read_mirror(const Node& mirror, const std::string& path) {
    warn_of_strays(mirror, path,
                   {"source", "sourceCluster", "targetCluster", "sourceConnector", "checkpointConnector",
                    "heartbeatConnector", "topicsPattern", "topicsExcludePattern", "topicsBlacklistPattern",
                    "groupsPattern", "groupsExcludePattern", "groupsBlacklistPattern"},
                   remarks_);
    const Node* own_source = map_in(&mirror, "source");
    const auto source = own_source != nullptr
                            ? read_cluster(*own_source, path + ".source")
                            : listed(required(mirror, path, listed_.empty() ? "source" : "sourceCluster"));
    const auto& target = target_of(mirror);
    Assignments ends{
        assigned("source.cluster.alias", source.alias), assigned("source.cluster.bootstrap.servers", source.address),
        assigned("target.cluster.alias", target.alias), assigned("target.cluster.bootstrap.servers", target.address)};
    // The target's config is passed on likewise, but there it is the workers' too.
    if (source.path != home_.path) {
      for (const auto& entry : source.config) ends.push_back(assigned("source.cluster." + entry.key, entry));
    }
    for (const auto& block : connector_blocks) {
      const Node* node = map_in(&mirror, block.field);
      if (node == nullptr) continue;
      Connector connector{.kind = block.kind,
                          .name = fmt::format("{}->{}.{}", source.alias.value, target.alias.value, block.class_name),
                          .declaration = {path + "." + block.field, block.class_name, node->where},
                          .config = ends};
      read_connector(*node, connector);
      for (const auto& [name, key] : strimzi_mirror_fields) {
        if (auto entry = field(&mirror, name)) connector.config.push_back(assigned(key, std::move(*entry)));
      }
      connect_.connectors.push_back(std::move(connector));
    }
  }

  [[nodiscard]] const KafkaCluster& target_of(const Node& mirror) const {
    const auto reference = field(&mirror, "targetCluster");
    if (!reference || reference->value == home_.alias.value) return home_;
    const auto& target = listed(*reference);
    if (target.address.value == home_.address.value) return target;
    throw InputError(
        reference->where,
        fmt::format("the workers run on {} and write there, but this mirror's target is {}, so the operator refuses "
                    "the resource",
                    home_.alias.value, target.alias.value),
        fmt::format("set connectCluster to {}, or give this mirror a resource of its own", target.alias.value));
  }

  void read_connector(const Node& node, Connector& connector) {
    const auto& path = connector.declaration.key;
    warn_of_strays(node, path,
                   {"tasksMax", "config", "autoRestart", "state", "pause", "version", "listOffsets", "alterOffsets"},
                   remarks_);
    for (const auto& entry : config_entries(map_in(&node, "config"), remarks_)) {
      if (entry.key == "tasks.max" || entry.key == "connector.class") {
        remarks_.warn({Flaw::wrong_prefix, entry.where,
                       fmt::format("{} is ignored: Strimzi drops it from a connector's config", entry.key),
                       entry.key == "tasks.max" ? "write tasksMax in " + path : "remove it"});
      } else {
        connector.config.push_back(assigned(entry.key, entry));
      }
    }
    if (auto tasks = field(&node, "tasksMax")) connector.config.push_back(assigned("tasks.max", std::move(*tasks)));

    if (const auto state = field(&node, "state")) {
      if (state->value == "paused" || state->value == "stopped") connector.halted = state;
    } else if (says(field(&node, "pause"), "true")) {
      connector.halted = field(&node, "pause");
    }
    const Node* restart = map_in(&node, "autoRestart");
    if (restart == nullptr) return;
    warn_of_strays(*restart, path + ".autoRestart", {"enabled", "maxRestarts"}, remarks_);
    const auto enabled = field(restart, "enabled");
    if (says(enabled, "false")) return;
    connector.auto_restart = enabled.value_or(Entry{"enabled", "true", restart->where});
    connector.most_restarts = field(restart, "maxRestarts");
  }

  const Node& resource_;
  const Node* spec_;
  Remarks remarks_;
  std::vector<KafkaCluster> listed_;
  KafkaCluster home_;  // The one that the workers run on.
  ConnectCluster connect_;
};

void gather(const Node& document, std::vector<ConnectCluster>& clusters, std::set<std::string>& other_kinds,
            Remarks remarks) {
  const Node* kind = document.find("kind");
  if (kind != nullptr && kind->text == "KafkaMirrorMaker2")
    return clusters.push_back(ResourceReader(document, remarks).read());
  // As kubectl prints several.
  if (const Node* items = document.is(Kind::list) ? &document : document.find("items")) {
    for (const Node& item : items->children) gather(item, clusters, other_kinds, remarks);
  } else if (kind != nullptr && other_kinds.size() < 8) {
    other_kinds.insert(kind->text.substr(0, 40));
  }
}

}  // namespace

std::vector<ConnectCluster> read_strimzi(const std::vector<Node>& documents, const std::string& file, Remarks remarks) {
  std::vector<ConnectCluster> clusters;
  std::set<std::string> other_kinds;
  for (const Node& document : documents) gather(document, clusters, other_kinds, remarks);
  if (!clusters.empty()) return clusters;
  throw InputError({file},
                   "this manifest holds no KafkaMirrorMaker2" +
                       (other_kinds.empty() ? "" : ", only " + join({other_kinds.begin(), other_kinds.end()}, ", ")),
                   other_kinds.contains("KafkaConnector")
                       ? "name the connector's JSON, as Connect's REST API returns it"
                       : "name the file that holds that resource");
}

}  // namespace mirrorlab::settings
