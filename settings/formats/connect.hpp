#pragma once

#include <optional>
#include <string>
#include <vector>

#include "settings/formats/syntax.hpp"
#include "settings/values.hpp"

// A Connect cluster as its files describe it. In each Assignment, `key` is what Connect sees and `entry` is the line
// as written: Strimzi's `tasksMax` is assigned to tasks.max. Values may hold placeholders and secrets.
namespace mirrorlab::settings {

enum class ConnectorKind { source, checkpoint, heartbeat, other };

struct Connector {
  ConnectorKind kind = ConnectorKind::source;
  std::string name;
  // Its class and where that is given. The key is a path in the file's own manner: connector.class in properties,
  // /config/connector.class or /connector.class in JSON, spec.mirrors[0].sourceConnector for Strimzi.
  Entry declaration;
  Assignments config;                 // In rising precedence.
  std::optional<Entry> halted;        // The line that pauses or stops it.
  std::optional<Entry> auto_restart;  // Set if Strimzi restarts its failed tasks.
  std::optional<Entry> most_restarts;

  [[nodiscard]] Syntax syntax() const;
  [[nodiscard]] std::string source_alias() const;  // Empty if it has none.
  [[nodiscard]] std::string target_alias() const;
};

// The lines of a KafkaMirrorMaker2 that say what its workers run on. settings/formats/pods.hpp reads their values.
struct Pods {
  Location where;  // Of the resource.
  std::optional<Entry> version;
  std::optional<Entry> replicas;
  std::optional<Entry> cpu_limit;
  std::optional<Entry> memory_limit;
  std::optional<Entry> memory_request;
  std::optional<Entry> max_heap;
  std::optional<Entry> initial_heap;  // -Xms or InitialRAMPercentage.
  std::optional<Entry> heap_percentage;
};

struct ConnectCluster {
  std::string name;          // Strimzi's metadata.name.
  std::optional<Pods> pods;  // Set for Strimzi alone.
  bool has_worker = false;   // Whether the workers' config is known, so that an absent key is at its default.
  Assignments worker;
  std::vector<Connector> connectors;
};

// For the key of a declaration.
Syntax syntax_of_path(std::string_view path);

}  // namespace mirrorlab::settings
