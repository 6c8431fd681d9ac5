#pragma once

#include <deque>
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
    std::vector<Records> waiting;
    std::vector<Written> unacknowledged;
    std::shared_ptr<Log> written_to;
    bool in_transit = false;
  };

  Queue& number(Partition& partition, Records& records);
  static Replica* writable_leader(const Partition& partition);
  static void settle(Queue& queue);

  Cluster& cluster_;
  Bytes most_a_partition_;                    // In one delivery.
  std::vector<Queue> queues_;                 // By partition.
  std::vector<std::unique_ptr<Feed>> feeds_;  // By broker.
  Duration longest_wait_{};
};

}  // namespace mirrorlab::kafka
