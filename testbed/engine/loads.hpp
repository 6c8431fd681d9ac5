#pragma once

#include <memory>
#include <vector>

#include "models/kafka/arrivals.hpp"
#include "models/kafka/writers.hpp"
#include "testbed/engine/testbed.hpp"
#include "testbed/engine/turns.hpp"

namespace mirrorlab::engine {

// Puts the scenario's loads into their topics and change logs, a tick at a time.
class Loads {
 public:
  explicit Loads(Testbed& bed);

  // One record of another size, into the load's first partition.
  void add_record(int load, Bytes size);
  // They have ended, and all that they wrote is committed.
  [[nodiscard]] bool finished() const { return bed_.now() >= bed_.loads_end() && !timer_.armed(); }
  [[nodiscard]] Count unwritten(std::size_t cluster) const {
    return writers_[cluster] ? writers_[cluster]->overdue() : 0;
  }
  // Of clusters that kept their writers waiting, which no pipeline's metric shows, or whose partitions took turns.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  void preload();
  void put(const Load& load, std::size_t share, const kafka::Records& records, bool backlog = false);
  void tick();

  Testbed& bed_;
  std::vector<kafka::Arrivals> arrivals_;
  std::vector<Turns> turns_;                              // By load.
  std::vector<int> ticks_a_round_;                        // By cluster.
  std::vector<std::unique_ptr<kafka::Writers>> writers_;  // By cluster; null where no load goes.
  sim::Timer timer_;
};

}  // namespace mirrorlab::engine
