#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "models/kafka/partition.hpp"
#include "sim/loop.hpp"

namespace mirrorlab::kafka {

class Cluster;

// One entry of the metadata log: a partition's new state, or else whether a broker is live.
struct Decision {
  int partition = -1;
  PartitionState state;
  int broker = no_broker;
  bool live = false;
};

// Leases, fencing and elections. It is never faulted itself, and any broker that is not isolated can reach it.
class Controller {
 public:
  explicit Controller(Cluster& cluster);

  [[nodiscard]] const std::vector<Decision>& decisions() const { return decisions_; }
  [[nodiscard]] bool is_live(int broker) const { return members_[broker].lease.armed() && !members_[broker].leaving; }

  // A new process is refused while the lease of the old one runs.
  bool register_broker(int broker, bool stopped_cleanly);
  void heartbeat(int broker);
  void begin_shutdown(int broker);
  void end_shutdown(int broker);
  // Under ZooKeeper, a process that exits in good order is missed at once.
  void close_session(int broker);

  bool alter_isr(Partition& partition, int version, ReplicaSet in_sync);
  // Moves each leadership to the next replica in sync. With `at_once`, every broker knows immediately.
  void move_leaders(const std::vector<Partition*>& partitions, bool at_once);

 private:
  struct Member {
    Member(sim::Loop& loop, sim::Callback expired) : lease(loop, std::move(expired)) {}
    sim::Timer lease;  // Fires when the controller notices.
    Instant expires;
    bool leaving = false;
  };

  void renew(int broker);
  void fence(int broker);
  void withdraw(int broker);
  void elect(Partition& partition, PartitionState& state);
  [[nodiscard]] std::optional<int> first_live(const Partition& partition, ReplicaSet candidates, int from = 0) const;
  void set_in_sync(const Partition& partition, PartitionState& state, ReplicaSet in_sync) const;
  void decide(Partition& partition, PartitionState state);
  void return_to_preferred_leaders();
  void publish(std::string_view reason, bool at_once = false);

  Cluster& cluster_;
  std::deque<Member> members_;
  std::vector<Decision> decisions_;
  Duration lease_check_phase_{};
  int elected_ = 0;  // These three count since the last publication.
  int left_leaderless_ = 0;
  int elected_uncleanly_ = 0;
  sim::Timer rebalance_timer_;
};

}  // namespace mirrorlab::kafka
