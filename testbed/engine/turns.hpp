#pragma once

#include <string>
#include <vector>

#include "experiment/scenario.hpp"

namespace mirrorlab::engine {

// A run costs by the partitions that each tick writes to. Where a cluster's loads have very many, they take turns:
// each partition gathers its records for some ticks and gets them in one write, as from a sticky partitioner.
class Turns {
 public:
  Turns(const Load& load, int brokers, int ticks_a_round);

  // Arrivals are to be taken this many ticks early, so that records are on average neither early nor late.
  [[nodiscard]] int lead() const { return ticks_a_round_ / 2; }
  // Takes a tick's arrivals, by share, and returns what is to be written now. The last tick holds nothing back.
  const std::vector<Count>& release(const std::vector<Count>& arrived, bool last);

 private:
  int ticks_a_round_;
  Count most_held_;
  int turn_ = 0;
  std::vector<int> turns_;  // By share, as are the next two.
  std::vector<Count> held_;
  std::vector<Count> released_;
};

// After how many ticks each of this cluster's partitions has had its turn: 1 if they take none.
int ticks_a_round(const Scenario& scenario, int cluster);
std::string warning_of_turns(const std::string& cluster, Duration round);

}  // namespace mirrorlab::engine
