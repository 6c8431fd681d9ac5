#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "models/kafka/cluster.hpp"

namespace mirrorlab::kafka {

// The applications that put loads into a cluster. They are ideal producers, idempotent and with acks=all, that know
// each leader at once and never give up. Their bytes still cross each broker's NIC, cores and disk.
class Writers {
 public:
  // flush() is called once a `tick`.
  explicit Writers(Cluster& cluster, Duration tick = 10ms);
  ~Writers();

  void preload(Partition& partition, Records records);
  void offer(Partition& partition, Records records);
  // Sends what waits to each leader that can take it.
  void flush();
  [[nodiscard]] bool all_acknowledged() const;
  // Records of the partitions that have kept their writers waiting for over a second.
  [[nodiscard]] Count overdue() const;
  [[nodiscard]] Duration longest_wait() const { return longest_wait_; }

 private:
  class Feed;
  struct Written {
    Records records;
    Offset end;
  };
  struct Queue {
    Partition* partition = nullptr;
    std::int64_t next_sequence = 0;
    Replica* last_leader = nullptr;
    std::shared_ptr<Log> written_to;
    bool in_transit = false;
    boost::container::small_vector<Records, 1> waiting;
    boost::container::small_vector<Written, 1> unacknowledged;

    [[nodiscard]] bool idle() const { return !in_transit && waiting.empty() && unacknowledged.empty(); }
  };

  Queue& number(Partition& partition, Records& records);
  static Replica* writable_leader(Queue& queue);
  static void settle(Queue& queue);
  void flush(Queue& queue);

  Cluster& cluster_;
  Bytes most_a_partition_;                    // In one delivery.
  std::vector<Queue> queues_;                 // By partition.
  std::vector<std::uint8_t> in_use_;          // By partition: its queue may not be idle.
  std::vector<std::unique_ptr<Feed>> feeds_;  // By broker.
  Duration longest_wait_{};
};

}  // namespace mirrorlab::kafka
