#pragma once

#include <deque>
#include <memory>

#include "sim/topology.hpp"

namespace mirrorlab::sim {

// SimGrid: shares the bandwidth of NICs and links, max-min fairly, among the transfers that compete for it.
// It knows no latency, window or failure. A process can make only one.
class Fabric {
 public:
  Fabric(Loop& loop, int sites, const std::deque<Host>& hosts, const std::deque<Link>& links);
  ~Fabric();

  void start(const Route& route, Bytes size, Callback done);
  void update_bandwidth(const Link& link);

 private:
  class Platform;
  std::unique_ptr<Platform> platform_;
};

}  // namespace mirrorlab::sim
