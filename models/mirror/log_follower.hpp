#pragma once

#include <list>
#include <vector>

#include "models/clients/consumer.hpp"
#include "models/kafka/partition.hpp"

namespace mirrorlab::mirror {

// The consumer with which a Connect worker follows its offsets topic. It always has a fetch out, so a cut link stalls
// it for as long as TCP backs off, and no task starts until it has caught up.
class LogFollower {
 public:
  // It has read what the partitions hold now.
  LogFollower(const clients::Placement& place, const settings::ConsumerConfig& config,
              const std::vector<kafka::Partition*>& partitions);

  // Calls back, perhaps at once, when it has read up to these offsets.
  void await(std::vector<Offset> ends, sim::Callback done);

 private:
  struct Wait {
    std::vector<Offset> ends;
    sim::Callback done;
  };

  void read();
  void end_waits();
  [[nodiscard]] bool has_reached(const std::vector<Offset>& ends) const;

  clients::Consumer consumer_;
  sim::Timer reading_;
  std::list<Wait> waits_;
};

}  // namespace mirrorlab::mirror
