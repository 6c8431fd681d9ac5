#pragma once

#include <deque>
#include <functional>
#include <string>

#include "experiment/xdr_source.hpp"
#include "experiment/xdr_stats.hpp"
#include "models/kafka/world.hpp"
#include "models/xdr/destination.hpp"
#include "models/xdr/keyspace.hpp"

namespace mirrorlab::xdr {

// What the parts of one node share. It outlives the node's process.
struct Context {
  [[nodiscard]] Instant now() const { return world.now(); }
  [[nodiscard]] const KeyStream& stream(int number) const { return keyspace.streams()[number]; }

  models::World& world;
  const XdrSource& source;
  const Keyspace& keyspace;
  std::deque<Destination>& destinations;
  sim::Host& host;
  sim::Windows windows;
  std::string name;  // As events show it.
  std::function<void(int stream, Interval writes)> relog_at_replicas;
  XdrCounters counters;
};

}  // namespace mirrorlab::xdr
