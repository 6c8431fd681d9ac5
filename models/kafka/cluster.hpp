#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "models/kafka/controller.hpp"
#include "models/kafka/partition.hpp"
#include "models/kafka/world.hpp"

namespace mirrorlab {
struct Cluster;
}

namespace mirrorlab::kafka {

class Broker;

// The time for which some condition held of at least one partition.
class Spell {
 public:
  void change(Instant now, bool before, bool after) {
    total_ = total(now);
    since_ = now;
    partitions_ += (after ? 1 : 0) - (before ? 1 : 0);
  }
  [[nodiscard]] int partitions() const { return partitions_; }
  [[nodiscard]] Duration total(Instant now) const { return partitions_ > 0 ? total_ + (now - since_) : total_; }

 private:
  int partitions_ = 0;
  Instant since_;
  Duration total_{};
};

// Of users' topics, as the controller sees them.
struct ClusterStats {
  Count leader_changes = 0;
  Count isr_shrinks = 0;
  Count isr_expands = 0;
  Count truncated = 0;  // Records that a leader appended and that a later leader does not have.
  Spell under_replicated;
  Spell under_min_isr;
  Spell offline;
  Bytes purgatory_memory_peak = 0;
};

class Cluster {
 public:
  Cluster(models::World& world, const mirrorlab::Cluster& spec);
  ~Cluster();

  [[nodiscard]] models::World& world() const { return world_; }
  [[nodiscard]] const mirrorlab::Cluster& spec() const { return spec_; }
  [[nodiscard]] const Random& random() const { return random_; }
  [[nodiscard]] Controller& controller() { return controller_; }
  [[nodiscard]] Broker& broker(int index) const { return *brokers_[index]; }
  [[nodiscard]] std::vector<const sim::Address*> addresses() const;
  [[nodiscard]] std::deque<Partition>& partitions() { return partitions_; }
  [[nodiscard]] Partition& partition(int topic, int number) { return partitions_[first_partitions_[topic] + number]; }
  [[nodiscard]] ClusterStats& stats() { return stats_; }
  [[nodiscard]] std::shared_ptr<const Metadata> current_metadata() const;
  // Whether this broker is in the ISR of every partition that it holds.
  [[nodiscard]] bool is_in_sync(int broker) const;

  // Puts records from before time 0 on every replica.
  void preload(Partition& partition, const Log::Run& run);

  void set_state(Partition& partition, const PartitionState& state);
  // A new leader has taken over with this log.
  void adopt_history(Partition& partition, const std::shared_ptr<Log>& log, int epoch);
  // A leader with this log has moved its high watermark.
  void commit(Partition& partition, const Log& log, Offset high_watermark);

 private:
  void add_partition(const Topic& topic, int number);

  models::World& world_;
  const mirrorlab::Cluster& spec_;
  Random random_;
  ClusterStats stats_;
  std::deque<Partition> partitions_;
  std::vector<int> first_partitions_;  // By topic.
  Controller controller_;
  std::vector<std::unique_ptr<Broker>> brokers_;
};

// "orders-3".
std::string name_of(const Partition& partition);

}  // namespace mirrorlab::kafka
