#include "models/kafka/world.hpp"

#include <algorithm>

#include "experiment/scenario.hpp"
#include "experiment/socket_window.hpp"

namespace mirrorlab::models {
namespace {

constexpr int most_events_a_kind = 200;

}  // namespace

void Journal::record(std::string_view kind, std::string_view where, std::string message) {
  if (++recorded_[std::string(kind)] > most_events_a_kind) {
    ++left_out_;
    return;
  }
  events_.push_back({to_seconds(loop_.now()), std::string(kind), std::string(where), std::move(message)});
}

bool Journal::is_due(std::string_view kind, std::string_view where) {
  Pace& pace = paces_[std::string(kind).append(" ").append(where)];
  if (loop_.now() < pace.next) return false;
  const bool same_storm = loop_.now() < pace.next + pace.gap;
  pace.gap = same_storm ? 2 * pace.gap : Pace{}.gap;
  pace.next = loop_.now() + pace.gap;
  return true;
}

sim::Host& World::add_host(int site, const HostSpec& spec) {
  return network.add_host({.site = site,
                           .cores = spec.cores,
                           .nic = spec.nic,
                           .disk = spec.disk,
                           .syn_linear_timeouts = spec.tcp_syn_linear_timeouts});
}

sim::Windows socket_windows(const HostSpec& host, std::optional<Bytes> send, std::optional<Bytes> receive) {
  return {send_window(host, send), receive_window(host, receive)};
}

Cause cause_of(sim::Obstacle obstacle) {
  switch (obstacle) {
    case sim::Obstacle::none: break;
    case sim::Obstacle::window: return Cause::socket_window;
    case sim::Obstacle::link: return Cause::link;
    case sim::Obstacle::nic: return Cause::nic;
    case sim::Obstacle::silence: return Cause::failure;
  }
  return Cause::none;
}

}  // namespace mirrorlab::models
