#pragma once

#include <memory>
#include <vector>

#include "experiment/scenario.hpp"
#include "models/kafka/cluster.hpp"
#include "testbed/audit/audit.hpp"
#include "testbed/engine/player.hpp"

namespace mirrorlab::engine {

// A scenario's sites, clusters and pipelines, built and wired to the audit.
struct Testbed {
  explicit Testbed(const Scenario& scenario);
  ~Testbed();

  [[nodiscard]] Instant now() const { return loop.now(); }
  [[nodiscard]] Instant loads_end() const { return Instant{scenario.duration}; }

  const Scenario& scenario;
  sim::Loop loop;
  sim::Network network;
  audit::Audit audit;
  models::World world;
  std::vector<std::unique_ptr<kafka::Cluster>> clusters;
  std::vector<std::unique_ptr<Player>> pipelines;
};

}  // namespace mirrorlab::engine
