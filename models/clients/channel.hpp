#pragma once

#include <functional>
#include <vector>

#include "models/clients/profile.hpp"
#include "models/kafka/protocol.hpp"
#include "models/kafka/world.hpp"

namespace mirrorlab::clients {

// Where a client runs, and the cluster that it talks to.
struct Placement {
  models::World& world;
  sim::Host& host;
  const HostSpec& host_spec;
  std::vector<const sim::Address*> brokers;
  std::string name;   // Unique: names its random stream.
  std::string owner;  // Where its events are said to happen.
  Duration age{};     // When it is made, which brings its first routine refresh of metadata forward.
};

struct Reply {
  kafka::Response* response = nullptr;  // Null after an error, and for a request that gets none.
  kafka::Error error = kafka::Error::none;
  bool was_sent = true;  // The whole request had been written to the socket.
};
using OnReply = std::function<void(const Reply&)>;

// What one client's channels share.
struct ClientContext {
  Placement place;
  const settings::ConnectionConfig& config;
  Profile profile;
  Random random;
  Duration scan_phase{};
  Instant sleeps_until{};  // Unless it is woken, it notices no request's timeout before then.
  bool overslept = false;

  [[nodiscard]] Instant now() const { return place.host.now(); }
  // When this client notices that a deadline has passed.
  [[nodiscard]] Instant noticed(Instant deadline) const;
};

// A client's connection to one broker, and its requests in flight.
class Channel final : public sim::SocketHandler {
 public:
  struct Hooks {
    sim::Callback changed;
    std::function<void(bool was_ready)> lost;
  };

  Channel(ClientContext& context, int broker, Hooks hooks);

  // Connects if it may, and reports a change when its back-off ends if it may not.
  void dial();
  [[nodiscard]] bool can_dial() const { return state_ == State::closed && context_.now() >= dials_at_; }
  [[nodiscard]] bool closed() const { return state_ == State::closed; }
  [[nodiscard]] bool connected() const { return state_ == State::ready; }
  [[nodiscard]] bool can_send() const;
  [[nodiscard]] int in_flight() const { return static_cast<int>(requests_.size()); }
  [[nodiscard]] Instant dials_at() const { return dials_at_; }
  [[nodiscard]] Instant last_dialled() const { return last_dialled_; }
  [[nodiscard]] Instant last_used() const { return last_used_; }

  void send(kafka::Request request, Instant deadline, OnReply on_reply);
  void forget_backoff();
  void notice_timeout();
  void hang_up_if_idle();

  // What the oldest request waits for; `otherwise` if it is simply on its way.
  [[nodiscard]] Cause holdup(Cause otherwise) const;

  void on_connected() override;
  void on_message(std::unique_ptr<sim::Message> message) override;
  void on_flushed() override;
  void on_closed() override { disconnect(kafka::Error::disconnected); }

 private:
  enum class State { closed, connecting, greeting, ready };
  struct Pending {
    Instant deadline;
    OnReply on_reply;
    bool gets_response;
  };

  void write_what_fits();
  void complete_oldest(kafka::Response* response);
  void on_timer();
  void tell_of_oversleeping();
  void disconnect(kafka::Error error);
  void pace_librdkafka();

  ClientContext& context_;
  int broker_;
  Hooks hooks_;
  State state_ = State::closed;
  sim::Socket socket_;
  std::vector<Pending> requests_;
  std::vector<kafka::Request> unwritten_;  // The last of `requests_`.
  Instant connect_deadline_;
  Instant dials_at_{-forever};
  Instant last_dialled_{-forever};
  Instant last_used_;
  Instant slept_through_ = never;  // A request's deadline.
  Duration next_backoff_{};
  int failures_ = 0;
  int failed_connects_ = 0;
  sim::Timer timer_;
};

}  // namespace mirrorlab::clients
