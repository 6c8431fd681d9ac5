// The only file that includes SimGrid, and so the only one that differs between its versions.
#include "sim/fabric.hpp"

#include <map>
#include <simgrid/kernel/Timer.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <simgrid/s4u/NetZone.hpp>
#include <string>
#include <utility>
#include <vector>

// It needs the macros of the headers above.
#include <simgrid/version.h>

#include "base/error.hpp"

namespace mirrorlab::sim {
namespace s4u = simgrid::s4u;
using SimGridTimer = simgrid::kernel::timer::Timer;

class Fabric::Platform {
 public:
  Platform(Loop& loop, int sites, const std::deque<Host>& hosts, const std::deque<Link>& links) : loop_(loop) {
    ensure(!s4u::Engine::has_instance(), "a process runs one simulation");
    engine_ = new s4u::Engine("mirrorlab");  // Lives as long as the process, as SimGrid requires.
    xbt_log_control_set("root.threshold:warning");
    // The default model multiplies latency by 13 and charges acknowledgements to the way back.
    s4u::Engine::set_config("network/model:CM02");
    s4u::Engine::set_config("network/crosstraffic:0");
    build_platform(sites, hosts, links);
#if SIMGRID_VERSION < 33400
    s4u::Activity::on_completion_cb([this](const s4u::Activity& activity) { completed(activity); });
#else
    s4u::Comm::on_completion_cb([this](const s4u::Comm& activity) { completed(activity); });
#endif
  }

  // SimGrid prints a backtrace for each transfer that is dropped while it runs.
  ~Platform() {
    for (auto& [key, transfer] : std::exchange(running_, {})) transfer.comm->cancel();
  }

  void start(const Route& route, Bytes size, Callback done) {
    if (!driving_) {
      // SimGrid's clock stands still while it has nothing to do.
      driving_ = true;
      clock_zero_ = loop_.now() - from_seconds(s4u::Engine::get_clock());
      loop_.hand_over([this] { drive(); });
    }
    auto comm = s4u::Comm::sendto_async(hosts_[route.from->number], hosts_[route.to->number], size);
    const s4u::Activity* key = comm.get();
    running_.emplace(key, Transfer{std::move(comm), std::move(done)});
  }

  void update_bandwidth(const Link& link) {
    for (const Port& port : link.ports) links_.at(&port)->set_bandwidth(port.bandwidth);
  }

 private:
  struct Transfer {
    s4u::CommPtr comm;
    Callback done;
  };

  std::vector<s4u::LinkInRoute> make_link(s4u::NetZone& zone, const Port& port) {
    auto* link = zone.create_link("port" + std::to_string(links_.size()), port.bandwidth)->set_latency(0)->seal();
    links_[&port] = link;
    return {s4u::LinkInRoute(link)};
  }

  // Each site is a star of NICs around a gateway, and links join the gateways.
  void build_platform(int sites, const std::deque<Host>& hosts, const std::deque<Link>& links) {
    auto* world = s4u::create_full_zone("world");
    std::vector<s4u::NetZone*> zones;
    std::vector<simgrid::kernel::routing::NetPoint*> gateways;
    for (int site = 0; site < sites; ++site) {
      zones.push_back(s4u::create_star_zone("site" + std::to_string(site))->set_parent(world));
      gateways.push_back(zones.back()->create_router("gateway" + std::to_string(site)));
    }
    for (const Host& host : hosts) {
      auto& zone = *zones[host.site];
      hosts_.push_back(zone.create_host("host" + std::to_string(host.number), 1.0)->seal());
      auto* point = hosts_.back()->get_netpoint();
      zone.add_route(point, nullptr, nullptr, nullptr, make_link(zone, host.out), false);
      zone.add_route(nullptr, point, nullptr, nullptr, make_link(zone, host.in), false);
    }
    for (auto* zone : zones) zone->seal();
    for (const Link& link : links) {
      for (const int way : {0, 1}) {
        const int from = link.options.sites.at(way);
        const int to = link.options.sites.at(1 - way);
        world->add_route(zones[from]->get_netpoint(), zones[to]->get_netpoint(), gateways[from], gateways[to],
                         make_link(*world, link.ports.at(way)), false);
      }
    }
    world->seal();
  }

  void drive() {
    wake_for_next_timer();
    engine_->run();
    driving_ = false;
  }

  void completed(const s4u::Activity& activity) {
    auto transfer = running_.extract(&activity);
    if (transfer.empty()) return;
    finished_.push_back(std::move(transfer.mapped()));
    // SimGrid still uses the activity after this call, so the rest waits for a timer of its own.
    wake_at(clock_zero_ + from_seconds(s4u::Engine::get_clock()), s4u::Engine::get_clock());
  }

  void wake_for_next_timer() {
    if (loop_.next_due() != never) wake_at(loop_.next_due(), to_seconds(loop_.next_due() - clock_zero_));
  }

  void wake_at(Instant instant, double date) {
    if (wake_ != nullptr) wake_->remove();
    wake_ = SimGridTimer::set(std::max(date, s4u::Engine::get_clock()), [this, instant] { wake(instant); });
  }

  void wake(Instant instant) {
    wake_ = nullptr;
    if (loop_.stopped()) return;
    loop_.skip_to(instant);
    for (auto& transfer : std::exchange(finished_, {})) transfer.done();
    while (!loop_.stopped() && loop_.next_due() <= instant) loop_.fire_next();
    if (!loop_.stopped() && !running_.empty()) wake_for_next_timer();
  }

  Loop& loop_;
  s4u::Engine* engine_ = nullptr;
  std::vector<s4u::Host*> hosts_;
  std::map<const Port*, s4u::Link*> links_;
  std::map<const s4u::Activity*, Transfer> running_;
  std::vector<Transfer> finished_;
  SimGridTimer* wake_ = nullptr;
  Instant clock_zero_;
  bool driving_ = false;
};

Fabric::Fabric(Loop& loop, int sites, const std::deque<Host>& hosts, const std::deque<Link>& links)
    : platform_(std::make_unique<Platform>(loop, sites, hosts, links)) {}

Fabric::~Fabric() = default;

void Fabric::start(const Route& route, Bytes size, Callback done) { platform_->start(route, size, std::move(done)); }

void Fabric::update_bandwidth(const Link& link) { platform_->update_bandwidth(link); }

}  // namespace mirrorlab::sim
