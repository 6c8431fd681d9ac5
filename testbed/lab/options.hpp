#pragma once

#include <map>
#include <optional>
#include <string>

namespace mirrorlab::lab {

enum class Replicator { mirrorlab, java };

struct Options {
  Replicator replicator = Replicator::mirrorlab;
  std::optional<std::string> kafka_home;
  std::map<std::string, std::string> bootstrap;  // Addresses of clusters that already run, by the scenario's names.
  std::optional<std::string> logs;               // A folder that gets the run's logs and config files.
  bool stock_jvms = false;                       // As Kafka's scripts start them, rather than quick to start.
};

}  // namespace mirrorlab::lab
