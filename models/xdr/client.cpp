#include "models/xdr/client.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/format.hpp"

namespace mirrorlab::xdr {
namespace {

constexpr Duration tend_period = 1s;

}  // namespace

Client::Client(Context& context, int destination, Hooks hooks)
    : context_(context),
      destination_(context.destinations[destination]),
      route_(context.world.network.route(context.host, *destination_.address().host)),
      counters_(context.counters.ships[destination]),
      hooks_(std::move(hooks)),
      idle_limit_(context.source.config.datacenter(destination_.spec().name).idle_limit),
      throttle_(context.source),
      tend_timer_(context.host.gate, [this] { tend(); }),
      expiry_timer_(context.host.gate, [this] { expire(); }) {
  const Count connections = context.source.config.datacenter(destination_.spec().name).connections;
  while (std::ssize(connections_) < connections) connections_.emplace_back(*this);
  tend_timer_.set_now();
}

// While none is up, one connection probes for all.
void Client::tend() {
  for (Connection& connection : connections_) {
    const bool overdue = context_.now() >= connection.last_used + tend_period + route_.rtt();
    if (!connection.ready && (!connection.socket.is_open() || overdue)) {
      connection.socket =
          sim::connect(context_.world.network, context_.host, context_.windows, destination_.address(), connection);
      connection.last_used = context_.now();
    }
    if (connected_ == 0) break;
  }
  if (connected_ < std::ssize(connections_)) tend_timer_.set_after(tend_period);
}

void Client::on_connected(Connection& connection) {
  connection.ready = true;
  connection.last_used = context_.now();
  if (connected_++ == 0) tend_timer_.set_now();
  transmit();
  hooks_.progressed();
}

void Client::close(Connection& connection) {
  connection.socket.close();
  if (std::exchange(connection.ready, false)) --connected_;
  tend_timer_.set_now();
}

// Writes are pipelined, so all those behind a failed one fail with it.
void Client::drop(Connection& connection) {
  close(connection);
  for (Flight& flight : flights_) {
    if (flight.shipment && flight.connection == &connection)
      fail(flight, counters_.source_errors, "AEROSPIKE_ERR_TIMEOUT");
  }
  tidy_up();
}

Client::Connection* Client::next_connection() {
  while (connected_ > 0) {
    Connection& connection = connections_[turn_++ % connections_.size()];
    if (!connection.ready) continue;
    const bool stale = idle_limit_ > Duration{} && context_.now() > connection.last_used + idle_limit_;
    if (!stale || connection.unanswered > 0) return &connection;
    close(connection);
  }
  return nullptr;
}

void Client::send(const std::shared_ptr<Shipment>& shipment) {
  const Instant now = context_.now();
  throttle_.sent(now, route_.rtt(), shipment->batch.count, shipment->wire_size);
  counters_.sent += shipment->batch.count;
  suspect_since_ = std::min(suspect_since_, now);
  flights_.push_back({shipment, now, throttle_.in_flight()});
  expiry_timer_.set_by(now + context_.source.config.write_timeout);
  transmit();
}

void Client::transmit() {
  for (next_to_transmit_ = std::max(next_to_transmit_, first_id_); next_to_transmit_ < first_id_ + std::ssize(flights_);
       ++next_to_transmit_) {
    Flight& flight = flights_[next_to_transmit_ - first_id_];
    flight.connection = next_connection();
    if (flight.connection == nullptr) return;
    auto put = std::make_unique<Put>();
    put->id = next_to_transmit_;
    put->shipment = flight.shipment;
    ++flight.connection->unanswered;
    flight.connection->last_used = context_.now();
    flight.connection->socket.send(std::move(put), flight.shipment->wire_size);
    ++context_.world.requests;
  }
}

void Client::on_answer(const Answer& answer) {
  Flight& flight = flights_[answer.id - first_id_];
  if (answer.stored) {
    const auto shipment = std::move(flight.shipment);
    --flight.connection->unanswered;
    throttle_.stored(shipment->batch.count, context_.now() - flight.sent, flight.in_flight_then);
    counters_.success += shipment->batch.count;
    counters_.bytes += shipment->wire_size;
    suspect_since_ = throttle_.in_flight() > 0 ? context_.now() : never;
  } else {
    fail(flight, counters_.destination_errors, "AEROSPIKE_ERR_DEVICE_OVERLOAD");
  }
  tidy_up();
}

void Client::fail(Flight& flight, Count& errors, std::string_view error) {
  const auto shipment = std::move(flight.shipment);
  if (flight.connection != nullptr) --flight.connection->unanswered;
  throttle_.failed(shipment->batch.count);
  errors += shipment->batch.count;
  context_.world.journal.sample("ship_error", context_.name, [&] {
    return fmt::format("{} from {} for {}; dlog_relogged rises and XDR throttles", error, destination_.spec().name,
                       counted(shipment->batch.count, "record"));
  });
  hooks_.failed(*shipment);
}

void Client::expire() {
  const Duration timeout = context_.source.config.write_timeout;
  while (!flights_.empty() && flights_.front().sent + timeout <= context_.now()) {
    if (Connection* connection = flights_.front().connection) {
      drop(*connection);
    } else {
      fail(flights_.front(), counters_.source_errors, "AEROSPIKE_ERR_TIMEOUT");
      tidy_up();
    }
  }
  if (!flights_.empty()) expiry_timer_.set(flights_.front().sent + timeout);
}

void Client::tidy_up() {
  for (; !flights_.empty() && !flights_.front().shipment; ++first_id_) flights_.pop_front();
  hooks_.progressed();
}

void Client::give_up() {
  for (Connection& connection : connections_) {
    close(connection);
    connection.unanswered = 0;
  }
  throttle_.failed(throttle_.in_flight());
  first_id_ += std::ssize(flights_);
  flights_.clear();
  suspect_since_ = never;
}

XdrLimit Client::obstacle() const {
  if (route_.silent()) return XdrLimit::unreachable;
  if (destination_.wait() > std::max<Duration>(route_.rtt(), 20ms)) return XdrLimit::destination;
  const Connection* connection = flights_.empty() ? nullptr : flights_.front().connection;
  // A write that is merely on the wire is not held up.
  if (connection == nullptr || context_.now() < flights_.front().sent + route_.rtt() / 2) return XdrLimit::none;
  switch (connection->socket.outbound_obstacle()) {
    case sim::Obstacle::window: return XdrLimit::socket_window;
    case sim::Obstacle::link: return XdrLimit::link;
    case sim::Obstacle::nic: return XdrLimit::nic;
    case sim::Obstacle::silence: return XdrLimit::unreachable;
    case sim::Obstacle::none: break;
  }
  return XdrLimit::none;
}

void Client::show_owed(const Owed& owed) const {
  for (const Flight& flight : flights_) {
    if (flight.shipment) show(flight.shipment->batch, owed);
  }
}

}  // namespace mirrorlab::xdr
