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

namespace {

using Zone = s4u::NetZone;
using Hops = std::vector<s4u::LinkInRoute>;

// A star of NICs around a gateway.
struct Star {
  Zone* zone;
  simgrid::kernel::routing::NetPoint* gateway;
};

// Version 4 builds a platform with other calls. In connect(), a null host stands for the gateway.
#if SIMGRID_VERSION >= 40000
Zone* add_world() { return s4u::Engine::get_instance()->get_netzone_root(); }
s4u::Host* add_host(Zone& zone, const std::string& name) { return zone.add_host(name, 1.0); }
s4u::Link* add_link(Zone& zone, const std::string& name, double bandwidth) { return zone.add_link(name, bandwidth); }

Star add_star(Zone& world, const std::string& name) {
  Zone* zone = world.add_netzone_star(name);
  zone->set_gateway(zone->add_router(name + "-gateway"));
  return {zone, zone->get_gateway()};
}

void connect(Zone& zone, const s4u::Host* from, const s4u::Host* to, const Hops& hops) {
  zone.add_route(from, to, hops, false);
}

void connect(Zone& world, const Star& from, const Star& to, const Hops& hops) {
  world.add_route(from.zone, to.zone, hops, false);
}
#else
Zone* add_world() { return s4u::create_full_zone("world"); }
s4u::Host* add_host(Zone& zone, const std::string& name) { return zone.create_host(name, 1.0); }
s4u::Link* add_link(Zone& zone, const std::string& name, double bandwidth) { return zone.create_link(name, bandwidth); }

Star add_star(Zone& world, const std::string& name) {
  Zone* zone = s4u::create_star_zone(name)->set_parent(&world);
  return {zone, zone->create_router(name + "-gateway")};
}

void connect(Zone& zone, const s4u::Host* from, const s4u::Host* to, const Hops& hops) {
  const auto point_of = [](const s4u::Host* host) { return host != nullptr ? host->get_netpoint() : nullptr; };
  zone.add_route(point_of(from), point_of(to), nullptr, nullptr, hops, false);
}

void connect(Zone& world, const Star& from, const Star& to, const Hops& hops) {
  world.add_route(from.zone->get_netpoint(), to.zone->get_netpoint(), from.gateway, to.gateway, hops, false);
}
#endif

}  // namespace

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

  Hops make_link(Zone& zone, const Port& port) {
    auto* link = add_link(zone, "port" + std::to_string(links_.size()), port.bandwidth)->set_latency(0)->seal();
    links_[&port] = link;
    return {s4u::LinkInRoute(link)};
  }

  // Each site is a star, and links join their gateways.
  void build_platform(int sites, const std::deque<Host>& hosts, const std::deque<Link>& links) {
    Zone& world = *add_world();
    std::vector<Star> stars;
    for (int site = 0; site < sites; ++site) stars.push_back(add_star(world, "site" + std::to_string(site)));
    for (const Host& host : hosts) {
      Zone& zone = *stars[host.site].zone;
      hosts_.push_back(add_host(zone, "host" + std::to_string(host.number))->seal());
      connect(zone, hosts_.back(), nullptr, make_link(zone, host.out));
      connect(zone, nullptr, hosts_.back(), make_link(zone, host.in));
    }
    for (const Star& star : stars) star.zone->seal();
    for (const Link& link : links) {
      for (const int way : {0, 1}) {
        const auto& ends = link.options.sites;
        connect(world, stars[ends.at(way)], stars[ends.at(1 - way)], make_link(world, link.ports.at(way)));
      }
    }
    world.seal();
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
