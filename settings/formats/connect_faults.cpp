#include "settings/formats/connect_faults.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/formats/placement.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using enum ConnectFault::Kind;

constexpr const char* policy_key = "connector.client.config.override.policy";

class Finder {
 public:
  Finder(const ConnectFlow& flow, const Parts& parts)
      : cluster_(flow.cluster), connector_(flow.connector), parts_(parts) {}

  std::vector<ConnectFault> find(Version version) {
    if (const auto& line = connector_.halted) {
      add(halted, true, *line, fmt::format("with {}, nothing is copied", shown_entry(*line)),
          "remove it, to let the connector run");
    }
    if (!connector_.config.empty() && winner(parts_.connector, "source.cluster.alias") == nullptr) {
      add(no_source_alias, true, {"source.cluster.alias", "", connector_.declaration.where},
          "the connector does not start without source.cluster.alias", "add " + line("source.cluster.alias", "source"));
    }
    find_refused_override(version);
    find_untyped_transform();
    if (connector_.kind == ConnectorKind::source && !connector_.config.empty()) {
      for (const char* key : {"key.converter", "value.converter"}) find_wrong_converter(key);
      find_wrong_address();
    }
    if (const Assignment* file = winner(cluster_.worker, "offset.storage.file.filename")) {
      if (winner(cluster_.worker, "group.id") != nullptr) return std::move(faults_);
      add(standalone, false, file->entry,
          "a standalone worker is not modelled: it is simulated as a distributed one, with its offsets in a topic", "");
    }
    return std::move(faults_);
  }

 private:
  void add(ConnectFault::Kind kind, bool stops_it, const Entry& entry, std::string cause, std::string fix) {
    faults_.push_back({kind, stops_it, entry.key, {entry.where, std::move(cause), std::move(fix)}});
  }

  [[nodiscard]] std::string line(std::string_view key, std::string_view value) const {
    return setting_line(connector_.syntax(), key, value);
  }

  void find_refused_override(Version version) {
    const Assignment* policy = winner(parts_.worker, policy_key);
    if (policy == nullptr) policy = winner(cluster_.worker, policy_key);
    if (allows_overrides(policy != nullptr ? Origins{{policy_key, policy->entry}} : Origins{}, version)) return;
    const bool principal = policy != nullptr && policy->value.find("Principal") != std::string::npos;
    const auto refused = std::ranges::find_if(connector_.config, [&](const Assignment& given) {
      const auto& key = given.key;
      const bool is_login =
          key.ends_with(".security.protocol") || key.ends_with(".sasl.jaas.config") || key.ends_with(".sasl.mechanism");
      return (key.starts_with("producer.override.") || key.starts_with("admin.override.")) && !(principal && is_login);
    });
    if (refused == connector_.config.end()) return;
    const auto reason = policy != nullptr
                            ? fmt::format("{} ({})", shown_entry(policy->entry), policy->entry.where.text())
                            : fmt::format("{}=None, the default before Kafka 3.0", policy_key);
    add(override_refused, cluster_.has_worker, refused->entry,
        fmt::format("Connect refuses the connector for {}, {} {}", shown_key(refused->entry),
                    cluster_.has_worker ? "since its workers have" : "if its workers have", reason),
        fmt::format("set {} to All for the workers", policy_key));
  }

  void find_untyped_transform() {
    const Assignment* names = winner(parts_.connector, "transforms");
    if (names == nullptr || has_placeholder(names->value)) return;
    for (const auto& name : split(names->value, ',')) {
      if (name.empty() || winner(parts_.connector, fmt::format("transforms.{}.type", name)) != nullptr) continue;
      return add(transform_untyped, true, names->entry,
                 "the connector does not start: transforms names one that has no type",
                 "add transforms.NAME.type for each name");
    }
  }

  void find_wrong_converter(const char* key) {
    const Assignment* given = winner(parts_.connector, key);
    if (given == nullptr) given = winner(parts_.worker, key);
    if (given == nullptr || has_placeholder(given->value) || given->value.find("ByteArray") != std::string::npos)
      return;
    add(converter, false, given->entry,
        fmt::format("{} rewrites what the mirror copies, so the target does not get the source's bytes",
                    shown_entry(given->entry)),
        "give the connector " + line(key, "org.apache.kafka.connect.converters.ByteArrayConverter"));
  }

  // Two spellings may name one cluster, so only the source's own address is taken for proof.
  void find_wrong_address() {
    const Assignment* used = winner(parts_.producer, "bootstrap.servers");
    if (used == nullptr) used = winner(cluster_.worker, "bootstrap.servers");
    const auto is_at = [&](const char* key) {
      const Assignment* other = winner(connector_.config, key);
      if (used == nullptr || other == nullptr) return false;
      return std::ranges::any_of(split(other->value, ','), [&](const std::string& server) {
        return !server.empty() && std::ranges::count(split(used->value, ','), server) > 0;
      });
    };
    if (!is_at("source.cluster.bootstrap.servers") || is_at("target.cluster.bootstrap.servers")) return;
    add(misdirected, false, used->entry,
        fmt::format("the copies go to the source cluster: the data producer writes to {}, and not to the connector's "
                    "target.cluster.bootstrap.servers",
                    used->entry.key),
        "run the workers on the target, or give the connector producer.override.bootstrap.servers");
  }

  const ConnectCluster& cluster_;
  const Connector& connector_;
  const Parts& parts_;
  std::vector<ConnectFault> faults_;
};

}  // namespace

std::vector<ConnectFault> faults_of(const ConnectFlow& flow, const Parts& parts, Version version) {
  return Finder(flow, parts).find(version);
}

}  // namespace mirrorlab::settings
