#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "sim/topology.hpp"

namespace mirrorlab::sim {

class Connection;
class Fabric;

enum class Sharing {
  bounded,    // Timers on idle routes, and a bounded number of SimGrid transfers on busy ones.
  reference,  // Every piece is a SimGrid transfer. Slow; the other is tested against it.
};

// Sites, hosts and links, and the time that bytes take to get onto the wire. It must outlive every socket.
class Network {
 public:
  Network(Loop& loop, const Random& random, Sharing sharing = Sharing::bounded);
  ~Network();

  // The whole layout comes before the first transfer.
  int add_site(Duration rtt);
  Host& add_host(const HostOptions& options);
  Link& add_link(const LinkOptions& options);

  [[nodiscard]] Loop& loop() const { return loop_; }
  [[nodiscard]] Link& link(int index) { return links_.at(index); }
  Route& route(Host& from, Host& to);
  void set_bandwidth(Link& link, BytesPerSecond bandwidth);

  // When the last byte leaves, if the route is idle enough to tell now. If not, nothing is sent: call share().
  std::optional<Instant> reserve(Route& route, Bytes size);
  // Calls back when the last byte leaves.
  void share(Route& route, Bytes size, Callback done);

 private:
  friend class Connection;

  [[nodiscard]] BytesPerSecond slot_bandwidth(const Link& link) const;
  [[nodiscard]] bool has_free_slot(const Route& route) const;
  void serve(Rotation& rotation);
  void start(Rotation::Transfer transfer);

  Loop& loop_;
  Random random_;
  Sharing sharing_;
  std::vector<Duration> site_rtts_;
  std::deque<Host> hosts_;
  std::deque<Link> links_;
  BytesPerSecond slowest_nic_ = 0;
  std::map<std::pair<int, int>, Route> routes_;
  std::deque<Rotation> site_rotations_;
  std::unique_ptr<Fabric> fabric_;
  std::map<std::uint64_t, std::shared_ptr<Connection>> connections_;
  std::uint64_t connections_made_ = 0;
  Agenda agenda_;
};

}  // namespace mirrorlab::sim
