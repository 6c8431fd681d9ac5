#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "models/kafka/replica.hpp"
#include "models/kafka/role_change.hpp"

namespace mirrorlab::kafka {

class Cluster;
class Fetcher;

// One broker: its host and logs, which outlive a crash, and its process, which does not.
class Broker {
 public:
  Broker(Cluster& cluster, int index);
  ~Broker();

  Replica& add_replica(Partition& partition, int place);
  // At time 0: running, registered and up to date.
  void boot();

  // Each of the first two keeps the broker down until a matching restart(), and its start-up time after.
  void crash();
  void shut_down();
  void restart();
  void stall_replication(bool stalled);

  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const settings::BrokerConfig& config() const { return config_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] sim::Host& host() const { return host_; }
  [[nodiscard]] Instant now() const { return host_.now(); }
  [[nodiscard]] const sim::Address& address() const { return address_; }
  [[nodiscard]] sim::Windows fetcher_windows() const;
  [[nodiscard]] bool responsive() const { return process_ && !host_.frozen() && !host_.isolation.active(); }
  [[nodiscard]] bool replication_stalled() const { return stalls_ > 0; }
  [[nodiscard]] Cause holdup() const;

  [[nodiscard]] Replica* replica_of(int partition) const { return by_partition_[partition]; }
  [[nodiscard]] std::shared_ptr<const Metadata> metadata() const { return metadata_; }
  [[nodiscard]] bool sees_live(int broker) const { return metadata_->live[broker]; }
  // The leader to name in an error, if this broker knows another and is new enough to say.
  [[nodiscard]] Leadership hint(int partition) const;
  void hear_of_decisions(bool at_once);

  [[nodiscard]] Duration cost_of_request(Bytes size) const;
  Instant write(Bytes size);
  void count_earlier_write(Bytes size) { bytes_written_ += size; }
  [[nodiscard]] bool has_cached(const Replica& replica, Offset offset) const;
  void count_produce_wait(Count partitions) {
    count_wait(produce_leftovers_, config_.produce_purge_interval, partitions);
  }
  void count_fetch_wait(Count partitions) { count_wait(fetch_leftovers_, config_.fetch_purge_interval, partitions); }
  void drop(const Session& session);

 private:
  struct Process;
  using States = std::map<int, PartitionState>;  // By partition.
  // Finished requests that a purgatory still lists.
  struct Leftovers {
    Count operations = 0;
    Bytes memory = 0;
  };

  void launch();
  void try_to_start();
  void start();
  void heartbeat();
  void exit(bool cleanly);
  States learn_decisions(std::size_t up_to);
  [[nodiscard]] Duty duty_for(const Replica& replica, const PartitionState& state) const;
  void change_roles(const States& states, bool at_once);
  Fetcher* fetcher_of(const Replica& replica);
  void stop_fetching(Replica& replica);
  void assume(Replica& replica, const PartitionState& state);
  void count_wait(Leftovers& leftovers, Count purge_interval, Count partitions);

  Cluster& cluster_;
  const settings::BrokerConfig& config_;
  int index_;
  sim::Host& host_;
  Random random_;
  sim::Address address_;
  std::deque<Replica> replicas_;
  std::vector<Replica*> by_partition_;
  Bytes bytes_written_ = 0;

  int kept_down_ = 0;
  int stalls_ = 0;
  bool stopped_cleanly_ = false;
  bool registered_ = false;
  int failed_registrations_ = 0;
  Instant loaded_at_;
  std::shared_ptr<const Metadata> metadata_;
  std::size_t decisions_known_ = 0;
  Leftovers produce_leftovers_;
  Leftovers fetch_leftovers_;
  sim::Timer start_timer_;
  std::unique_ptr<Process> process_;
};

}  // namespace mirrorlab::kafka
