#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "models/kafka/log.hpp"

namespace mirrorlab {
struct Topic;
}

namespace mirrorlab::kafka {

// Some of a partition's replicas: one bit for each place in its assignment.
using ReplicaSet = std::uint32_t;

constexpr ReplicaSet only(int place) { return ReplicaSet{1} << static_cast<unsigned>(place); }
constexpr bool holds(ReplicaSet set, int place) { return (set & only(place)) != 0; }
constexpr int size_of(ReplicaSet set) { return std::popcount(set); }

// What the controller decides, and brokers learn a moment later.
struct PartitionState {
  Leadership leadership;
  ReplicaSet in_sync = 0;
  ReplicaSet eligible = 0;  // Out of the ISR, yet known to hold everything committed.
  int version = 0;
};

class Replica;

// A partition as a whole, which no single broker sees.
struct Partition {
  int index = 0;  // In its cluster.
  PartitionKey key = 0;
  const Topic* topic = nullptr;
  const settings::TopicConfig* config = nullptr;
  int number = 0;  // In its topic.
  int min_in_sync = 1;
  std::vector<int> brokers;
  std::vector<Replica*> replicas;

  PartitionState state;
  int handovers = 0;  // Leader changes under way: the old leader has let go and nobody knows the new one.

  std::shared_ptr<Log> log;  // Of the newest leader that has taken over.
  int log_epoch = no_epoch;
  Instant taken_over_at;
  Offset committed = 0;
  std::function<void(const Records&)> on_commit;

  [[nodiscard]] int places() const { return static_cast<int>(brokers.size()); }
  // -1 if that broker holds no replica.
  [[nodiscard]] int place_of(int broker) const {
    for (int place = 0; place < places(); ++place) {
      if (brokers[place] == broker) return place;
    }
    return -1;
  }
};

}  // namespace mirrorlab::kafka
