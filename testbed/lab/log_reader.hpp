#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "testbed/lab/cluster.hpp"
#include "testbed/lab/layout.hpp"

namespace mirrorlab::lab {

// Reads partitions of one cluster from their beginnings, in no consumer group.
class LogReader {
 public:
  struct Record {
    Place place;
    Offset offset = 0;
    std::string_view key;
    std::string_view value;
  };

  LogReader(const LiveCluster& cluster, const std::vector<Place>& places);
  LogReader(const LogReader&) = delete;
  LogReader& operator=(const LogReader&) = delete;
  ~LogReader();

  // Passes on what has come, without waiting, and says how many.
  Count poll(const std::function<void(const Record&)>& take);

  // Whether it has read all that the partition held, at some moment.
  [[nodiscard]] bool reached_end(Place place) const { return !unfinished_.contains({place.topic, place.partition}); }
  [[nodiscard]] bool reached_all_ends() const { return unfinished_.empty(); }

 private:
  std::vector<Place> places_;
  Client client_;
  Owned<rd_kafka_queue_t, rd_kafka_queue_destroy> queue_;
  std::map<int, Owned<rd_kafka_topic_t, rd_kafka_topic_destroy>> topics_;
  std::map<const rd_kafka_topic_t*, int> indices_;
  std::set<std::pair<int, int>> unfinished_;
};

// The first offset that each partition still holds. One whose leader does not answer is left out.
std::map<PartitionKey, Offset> log_starts(const LiveCluster& cluster, const Layout& layout,
                                          const std::vector<Place>& places);

}  // namespace mirrorlab::lab
