#include "sim/network.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "sim/fabric.hpp"

namespace mirrorlab::sim {
namespace {

// Queueing this short changes nobody's share, so first come, first served will do.
constexpr Duration idle_queue = 1ms;
constexpr Duration small_message_queue = 10ms;
constexpr Bytes small_message = 2 * KiB;
constexpr Bytes most_debt = 32 * KiB;
constexpr int slots_a_link = 16;

}  // namespace

Network::Network(Loop& loop, const Random& random, Sharing sharing)
    : loop_(loop), random_(random), sharing_(sharing), agenda_(loop) {}

Network::~Network() = default;

int Network::add_site(Duration rtt) {
  site_rtts_.push_back(rtt);
  return static_cast<int>(site_rtts_.size()) - 1;
}

Host& Network::add_host(const HostOptions& options) {
  ensure(!fabric_, "hosts are added before the first transfer");
  slowest_nic_ = hosts_.empty() ? options.nic : std::min(slowest_nic_, options.nic);
  return hosts_.emplace_back(loop_, static_cast<int>(hosts_.size()), options);
}

Link& Network::add_link(const LinkOptions& options) {
  Link& link = links_.emplace_back();
  link.options = options;
  set_bandwidth(link, options.bandwidth);
  return link;
}

void Network::set_bandwidth(Link& link, BytesPerSecond bandwidth) {
  link.options.bandwidth = bandwidth;
  for (Port& port : link.ports) port.bandwidth = bandwidth;
  if (fabric_) fabric_->update_bandwidth(link);
}

Route& Network::route(Host& from, Host& to) {
  Route& route = routes_[{from.number, to.number}];
  if (route.from != nullptr) return route;
  route = {.from = &from, .to = &to, .site_rtt = site_rtts_.at(from.site), .all_ports = {&from.out, &to.in}};
  if (from.site == to.site) route.rotation = &site_rotations_.emplace_back();
  for (Link& link : links_) {
    for (const int way : {0, 1}) {
      if (link.options.sites.at(way) != from.site || link.options.sites.at(1 - way) != to.site) continue;
      route.link = &link;
      route.all_ports[2] = &link.ports.at(way);
      route.rotation = &link.rotations.at(way);
    }
  }
  ensure(route.rotation != nullptr, "hosts that talk share a site or a link");
  return route;
}

std::optional<Instant> Network::reserve(Route& route, Bytes size) {
  if (sharing_ == Sharing::reference) return std::nullopt;
  const auto now = loop_.now();
  const bool small = size <= small_message;
  for (const Port* port : route.ports()) {
    if (port->reserved_until > now + (small ? small_message_queue : idle_queue)) return std::nullopt;
    if (port->shared_transfers > 0 && (!small || port->debt > most_debt)) return std::nullopt;
  }
  auto leaves = now;
  for (Port* port : route.ports()) {
    const auto busy = transfer_time(size, port->bandwidth);
    port->meter.add(now, busy);
    if (port->shared_transfers > 0) {
      port->debt += size;
      leaves = std::max(leaves, now + busy * (port->shared_transfers + 1));
    } else {
      port->reserved_until = std::max(port->reserved_until, now) + busy;
      leaves = std::max(leaves, port->reserved_until);
    }
  }
  return leaves;
}

void Network::share(Route& route, Bytes size, Callback done) {
  route.rotation->waiting.push_back({&route, size, std::move(done)});
  serve(*route.rotation);
}

// A link has more slots than usual if so few NICs could not fill it.
BytesPerSecond Network::slot_bandwidth(const Link& link) const {
  return std::min(link.options.bandwidth / slots_a_link, slowest_nic_ / 2);
}

// A host holds no more of a link's slots than its NIC can use, or a slow one would keep the fast ones waiting.
bool Network::has_free_slot(const Route& route) const {
  if (sharing_ == Sharing::reference || route.link == nullptr) return true;
  const auto slot = slot_bandwidth(*route.link);
  const auto has_room = [slot](const Port& nic) { return nic.link_slots_held * slot < nic.bandwidth; };
  return has_room(route.from->out) && has_room(route.to->in);
}

void Network::serve(Rotation& rotation) {
  while (!rotation.waiting.empty()) {
    const Link* link = rotation.waiting.front().route->link;
    const double slots = link != nullptr ? link->options.bandwidth / slot_bandwidth(*link) : 1;
    if (sharing_ == Sharing::bounded && rotation.running >= slots) return;
    const auto next =
        std::ranges::find_if(rotation.waiting, [this](const auto& waiting) { return has_free_slot(*waiting.route); });
    if (next == rotation.waiting.end()) return;

    auto transfer = std::move(*next);
    rotation.waiting.erase(next);
    ++rotation.running;
    auto free_at = loop_.now();
    for (Port* port : transfer.route->ports()) {
      ++port->shared_transfers;
      port->link_slots_held += link != nullptr ? 1 : 0;
      free_at = std::max(free_at, port->reserved_until);
    }
    if (free_at == loop_.now()) {
      start(std::move(transfer));
    } else {
      agenda_.at(free_at, [this, transfer = std::move(transfer)] { start(transfer); });
    }
  }
}

void Network::start(Rotation::Transfer transfer) {
  if (!fabric_) fabric_ = std::make_unique<Fabric>(loop_, static_cast<int>(site_rtts_.size()), hosts_, links_);
  Route& route = *transfer.route;
  Bytes debt = 0;
  for (Port* port : route.ports()) debt = std::max(debt, std::exchange(port->debt, 0));
  const Bytes size = transfer.size + debt;
  fabric_->start(route, size, [this, &route, transfer = std::move(transfer)] {
    --route.rotation->running;
    for (Port* port : route.ports()) {
      --port->shared_transfers;
      port->link_slots_held -= route.link != nullptr ? 1 : 0;
      port->meter.add(loop_.now(), transfer_time(transfer.size, port->bandwidth));
    }
    // Those that waited go first, so that a connection's next piece joins the back of the rotation.
    serve(*route.rotation);
    if (route.link != nullptr) {
      for (Link& link : links_) std::ranges::for_each(link.rotations, [this](Rotation& other) { serve(other); });
    }
    transfer.done();
  });
}

}  // namespace mirrorlab::sim
