#pragma once

#include <functional>
#include <vector>

#include "models/clients/cluster_client.hpp"

namespace mirrorlab::clients {

// Asks leaders for their partitions' first and last offsets, until each has answered.
class OffsetLookup {
 public:
  using OnFound = std::function<void(int partition, Offset earliest, Offset latest)>;

  OffsetLookup(ClusterClient& client, OnFound on_found);

  void want(int partition);
  // Call whenever the client has changed.
  void ask();

 private:
  enum class State { idle, wanted, asked };
  void on_reply(const std::vector<int>& partitions, const Reply& reply);

  ClusterClient& client_;
  OnFound on_found_;
  std::vector<State> states_;
  int wanted_ = 0;
  sim::Timer backoff_;
};

// A client of its own that reads the end offsets of all its partitions.
class EndOffsetReader {
 public:
  using OnRead = std::function<void(const std::vector<Offset>& ends)>;

  EndOffsetReader(const Placement& place, const settings::ConsumerConfig& config, std::vector<int> partitions);

  // Calls back when every partition has answered since this call.
  void read(OnRead on_read);

 private:
  void begin_round();
  void on_found(int partition, Offset end);

  ClusterClient client_;
  OffsetLookup lookup_;
  std::vector<Offset> ends_;
  int missing_ = 0;
  std::vector<OnRead> this_round_;
  std::vector<OnRead> next_round_;
  sim::Timer round_over_;
};

}  // namespace mirrorlab::clients
