#include "sim/socket.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "sim/host_loss.hpp"
#include "sim/stream.hpp"

namespace mirrorlab::sim {

// Both ends and both streams. The network keeps it until both ends have let go.
class Connection {
 public:
  static constexpr int client = 0;
  static constexpr int server = 1;

  Connection(Network& network, Host& from, Windows windows, const Address& to)
      : network_(network),
        address_(to),
        number_(network.connections_made_++),
        ends_{{End(*this, client, from, windows, *to.host, to.windows),
               End(*this, server, *to.host, to.windows, from, windows)}},
        kernel_(network.loop()),
        connected_timer_(from.gate, [this] { notify(client, &SocketHandler::on_connected); }) {
    ends_[client].held = true;
    send_syn(-from.syn_linear_timeouts);
  }

  static Socket open(Network& network, Host& from, Windows windows, const Address& to) {
    const auto connection = std::make_shared<Connection>(network, from, windows, to);
    network.connections_.emplace(connection->number_, connection);
    return {*connection, client};
  }

  static void abort_all(Network& network, const Host& host) {
    for (const auto& [number, connection] : network.connections_) {
      for (const int end : {client, server}) {
        if (connection->ends_.at(end).route.from == &host) connection->lose(end);
      }
    }
  }

  Stream& outbound(int end) { return ends_.at(end).stream; }
  Stream& inbound(int end) { return outbound(1 - end); }
  SocketHandler*& handler(int end) { return ends_.at(end).handler; }

  void send(int end, std::unique_ptr<Message> message, Bytes size) {
    check_idle_timeout();
    outbound(end).send(std::move(message), size);
  }

  void release(int end) {
    ends_.at(end).held = false;
    ends_.at(end).handler = nullptr;
    if (ends_.at(1 - end).held) {
      check_idle_timeout();
      outbound(end).finish();
      inbound(end).set_reading(true);
    }
    dispose_if_unused();
  }

 private:
  struct End {
    End(Connection& owner, int end, Host& host, Windows own, Host& peer, Windows peers)
        : route(owner.network_.route(host, peer)),
          stream(owner.network_, route, {own.send, peers.receive},
                 owner.network_.random_.fork(std::to_string(2 * owner.number_ + end)),
                 {.deliver = [&owner, end](auto message) { owner.deliver(1 - end, std::move(message)); },
                  .flushed = [&owner, end] { owner.notify(end, &SocketHandler::on_flushed); },
                  .given_up = [&owner, end] { owner.reset(end); },
                  .carried = [&owner] { owner.dispose_if_unused(); }}),
          closed_timer(host.gate, [&owner, end] { owner.notify(end, &SocketHandler::on_closed); }) {}

    Route& route;
    Stream stream;
    Timer closed_timer;
    SocketHandler* handler = nullptr;
    bool held = false;
  };

  [[nodiscard]] const Route& route() const { return ends_[client].route; }

  // Linux resends a SYN after 1, 2, 4 ... 32 s and gives up 64 s after the last. Attempts below 0 are the
  // linear ones that go first, a second apart.
  void send_syn(int attempt) {
    if (attempt > 6) return reset(client);
    kernel_.after(route().rtt() / 2, [this, attempt] {
      if (!ends_[client].held) return;
      if (route().silent()) {
        kernel_.after(1s * (1 << std::max(attempt, 0)) - route().rtt() / 2, [this, attempt] { send_syn(attempt + 1); });
      } else if (!address_.accept) {
        kernel_.after(route().rtt() / 2, [this] { reset(client); });
      } else {
        ends_[server].held = true;
        last_used_ = network_.loop().now();
        connected_timer_.set_after(route().rtt() / 2);
        address_.accept(Socket(*this, server));
      }
    });
  }

  void check_idle_timeout() {
    const auto idle = network_.loop().now() - std::exchange(last_used_, network_.loop().now());
    if (route().link == nullptr || idle <= route().link->options.idle_timeout.value_or(forever)) return;
    for (End& end : ends_) end.stream.black_hole();
  }

  void deliver(int end, std::unique_ptr<Message> message) {
    last_used_ = network_.loop().now();
    if (!message) return notify(end, &SocketHandler::on_closed);
    if (handler(end) != nullptr) return handler(end)->on_message(std::move(message));
    kernel_.after(route().rtt() / 2, [this, end] {
      if (!route().silent()) reset(1 - end);
    });
  }

  void lose(int end) {
    outbound(end).lose_sender();
    inbound(end).abort();
    kernel_.after(route().rtt(), [this, end] { reset(1 - end); });
  }

  // A reset discards what that end has not read yet.
  void reset(int end) {
    inbound(end).abort();
    outbound(end).abort();
    ends_.at(end).closed_timer.set_now();
  }

  void notify(int end, void (SocketHandler::*event)()) {
    if (handler(end) != nullptr) (handler(end)->*event)();
  }

  void dispose_if_unused() {
    if (ends_[client].held || ends_[server].held) return;
    for (End& end : ends_) end.stream.abort();
    if (ends_[client].stream.carrying() || ends_[server].stream.carrying()) return;
    network_.agenda_.after({}, [&connections = network_.connections_, number = number_] { connections.erase(number); });
  }

  Network& network_;
  const Address& address_;
  std::uint64_t number_;
  std::array<End, 2> ends_;
  Instant last_used_;
  Agenda kernel_;
  Timer connected_timer_;
};

Socket connect(Network& network, Host& from, Windows windows, const Address& to, SocketHandler& handler) {
  auto socket = Connection::open(network, from, windows, to);
  socket.attach(handler);
  return socket;
}

void abort_connections(Network& network, const Host& host) { Connection::abort_all(network, host); }

Socket& Socket::operator=(Socket&& other) noexcept {
  close();
  connection_ = std::exchange(other.connection_, nullptr);
  end_ = other.end_;
  return *this;
}

void Socket::attach(SocketHandler& handler) { connection_->handler(end_) = &handler; }

void Socket::close() {
  if (connection_ != nullptr) std::exchange(connection_, nullptr)->release(end_);
}

void Socket::send(std::unique_ptr<Message> message, Bytes size) { connection_->send(end_, std::move(message), size); }
bool Socket::flushed() const { return connection_->outbound(end_).flushed(); }
void Socket::set_reading(bool reading) { connection_->inbound(end_).set_reading(reading); }
Obstacle Socket::outbound_obstacle() const { return connection_->outbound(end_).obstacle(); }
Obstacle Socket::inbound_obstacle() const { return connection_->inbound(end_).obstacle(); }
const SocketHandler* Socket::peer() const { return connection_->handler(1 - end_); }

}  // namespace mirrorlab::sim
