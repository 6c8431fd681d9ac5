#pragma once

#include <map>
#include <string>
#include <vector>

#include "experiment/scenario.hpp"
#include "testbed/figures/timeline.hpp"
#include "testbed/lab/journal.hpp"

namespace mirrorlab::lab {

// Of one partition's leadership. Brokers go by their ids.
struct Move {
  std::string topic;
  int partition = 0;
  int leader = 0;
  std::vector<int> replicas;
};

// The line that makes Nodes.java carry them out.
std::string order_for(const std::vector<Move>& moves);

// Leaders and in-sync sets as the controller logs its decisions, which no broker's stale metadata can blur.
class Leadership {
 public:
  Leadership(const Cluster& cluster, Journal& journal);

  // Takes the lines of the controller's log that came at one time.
  void hear(const std::vector<std::string>& lines);

  [[nodiscard]] bool is_in_sync(int broker) const;
  // These pass the leadership that a fault names to the next replicas in sync.
  [[nodiscard]] std::vector<Move> moves_for(const Fault& fault) const;

  [[nodiscard]] figures::Gauges::OfCluster gauges_at(Instant when) const;
  [[nodiscard]] Fields metrics(Instant end) const;

 private:
  struct State {
    int leader = 0;  // Broker ids; negative is none.
    std::vector<int> in_sync;
  };
  struct Counts {
    Count leader_changes = 0;
    Count shrinks = 0;
    Count expands = 0;
  };

  bool apply(const std::string& line);
  void take_stock(const Counts& before);

  const Cluster& cluster_;
  Journal& journal_;
  std::map<std::string, int> topics_;
  std::vector<std::vector<State>> states_;
  Counts counts_;
  std::vector<std::pair<Instant, figures::Gauges::OfCluster>> history_{{Instant{}, {0, 0, 0}}};
};

}  // namespace mirrorlab::lab
