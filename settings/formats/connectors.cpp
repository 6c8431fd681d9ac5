#include "settings/formats/connectors.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "settings/formats/members.hpp"
#include "settings/mirror/parts.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using Kind = Node::Kind;

constexpr const char* class_key = "connector.class";

// Connect also takes a class by its simple name, with or without the last word.
ConnectorKind kind_of(std::string_view class_name) {
  auto name = trim(class_name);
  name.remove_prefix(name.rfind('.') + 1);
  if (name.ends_with("Connector")) name.remove_suffix(std::string_view("Connector").size());
  if (name == "MirrorSource" || has_placeholder(class_name)) return ConnectorKind::source;
  if (name == "MirrorCheckpoint") return ConnectorKind::checkpoint;
  return name == "MirrorHeartbeat" ? ConnectorKind::heartbeat : ConnectorKind::other;
}

Connector bare_connector(const Node& config, Remarks remarks) {
  if (member_of(&config, class_key, Kind::scalar) == nullptr) {
    config.refuse("this config has no connector.class, so Connect refuses it",
                  R"(add "connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector")");
  }
  Connector connector = connector_from(config_entries(&config, remarks));
  connector.declaration.key = "/connector.class";
  return connector;
}

Connector named_connector(const Node& request, Remarks remarks) {
  warn_of_strays(request, "a request to create a connector", {"name", "config", "initial_state", "tasks", "type"},
                 remarks);
  Connector connector = bare_connector(*request.find("config"), remarks);
  connector.declaration.key.insert(0, "/config");
  if (const Node* name = member_of(&request, "name", Kind::scalar)) connector.name = name->text;
  const Node* state = member_of(&request, "initial_state", Kind::scalar);
  if (state != nullptr && lowercase(state->text) != "running" && !has_placeholder(state->text)) {
    connector.halted = entry_of(*state);
  }
  return connector;
}

void gather(const Node& node, std::vector<Connector>& connectors, Remarks remarks) {
  if (const Node* config = node.find("config"); config != nullptr && config->is(Kind::map)) {
    connectors.push_back(named_connector(node, remarks));
  } else if (node.find(class_key) != nullptr || node.find("source.cluster.alias") != nullptr) {
    connectors.push_back(bare_connector(node, remarks));
  } else {
    for (const Node& child : node.children) gather(child, connectors, remarks);
  }
}

}  // namespace

std::vector<Connector> read_connectors(const Node& json, Remarks remarks) {
  std::vector<Connector> connectors;
  gather(json, connectors, remarks);
  if (connectors.empty()) {
    json.refuse("this JSON holds no connector: nothing in it has a connector.class",
                R"(name the file that you send to Connect: {"name": ..., "config": {...}}, or the config alone)");
  }
  return connectors;
}

Connector connector_from(const Entries& entries) {
  Connector connector{.config = plain_assignments(entries)};
  const Assignment* declared = winner(connector.config, class_key);
  if (declared == nullptr) {
    throw InputError(entries.front().where,
                     "the file starts with a byte-order mark, which Java reads as part of connector.class",
                     "save the file without a byte-order mark, or start it with a comment");
  }
  connector.kind = kind_of(declared->value);
  connector.declaration = declared->entry;
  if (const Assignment* name = winner(connector.config, "name")) connector.name = trim(name->value);
  return connector;
}

}  // namespace mirrorlab::settings
