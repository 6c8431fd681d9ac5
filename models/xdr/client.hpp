#pragma once

#include "models/xdr/context.hpp"
#include "models/xdr/throttle.hpp"

namespace mirrorlab::xdr {

// A node's asynchronous client for one destination: its connections, and the writes that await an answer.
class Client {
 public:
  struct Hooks {
    sim::Callback progressed;  // It has connected, or may have room.
    std::function<void(Shipment&)> failed;
  };

  Client(Context& context, int destination, Hooks hooks);

  [[nodiscard]] Throttle::Allowance allowance(double record_size) const {
    return throttle_.allowance(context_.now(), route_.rtt(), record_size);
  }
  void send(const std::shared_ptr<Shipment>& shipment);
  // Closes every connection and forgets what is in flight. It goes on trying to connect.
  void give_up();

  [[nodiscard]] bool is_connected() const { return connected_ > 0; }
  // Since when it has been sending with no success; `never` if it has not.
  [[nodiscard]] Instant suspect_since() const { return suspect_since_; }
  [[nodiscard]] const Throttle& throttle() const { return throttle_; }
  // What keeps the oldest write from being answered, if that is more than the round trip.
  [[nodiscard]] XdrLimit obstacle() const;
  void show_owed(const Owed& owed) const;

 private:
  struct Connection final : sim::SocketHandler {
    explicit Connection(Client& owner) : client(owner) {}
    void on_connected() override { client.on_connected(*this); }
    void on_message(std::unique_ptr<sim::Message> message) override {
      client.on_answer(static_cast<const Answer&>(*message));
    }
    void on_closed() override { client.drop(*this); }

    Client& client;
    sim::Socket socket;
    bool ready = false;
    Count unanswered = 0;
    Instant last_used;
  };
  struct Flight {
    std::shared_ptr<Shipment> shipment;  // Null once it is over.
    Instant sent;
    Count in_flight_then = 0;
    Connection* connection = nullptr;
  };

  void tend();
  void close(Connection& connection);
  void drop(Connection& connection);
  Connection* next_connection();
  void transmit();
  void on_connected(Connection& connection);
  void on_answer(const Answer& answer);
  void fail(Flight& flight, Count& errors, std::string_view error);
  void expire();
  void tidy_up();

  Context& context_;
  Destination& destination_;
  const sim::Route& route_;
  XdrShipCounters& counters_;
  Hooks hooks_;
  Duration idle_limit_;
  Throttle throttle_;
  std::deque<Connection> connections_;
  std::size_t turn_ = 0;
  int connected_ = 0;
  std::deque<Flight> flights_;
  std::int64_t first_id_ = 0;
  std::int64_t next_to_transmit_ = 0;
  Instant suspect_since_ = never;
  sim::Timer tend_timer_;
  sim::Timer expiry_timer_;
};

}  // namespace mirrorlab::xdr
