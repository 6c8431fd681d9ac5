#include "models/clients/channel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "experiment/oversleeping.hpp"
#include "models/clients/backoff.hpp"

namespace mirrorlab::clients {
namespace {

constexpr Duration least_oversleep_told = 1s;

std::string describe_loss(int node, bool connecting, bool timed_out) {
  if (timed_out) {
    return fmt::format("Disconnecting from node {} due to {} timeout", node,
                       connecting ? "socket connection setup" : "request");
  }
  return connecting ? fmt::format("Connection to node {} could not be established", node)
                    : fmt::format("Node {} disconnected", node);
}

}  // namespace

using kafka::Error;

Instant ClientContext::noticed(Instant deadline) const {
  if (profile.scan_period == Duration{} || deadline >= never) return deadline;
  return deadline + profile.scan_period - (deadline.time_since_epoch() + scan_phase) % profile.scan_period;
}

Channel::Channel(ClientContext& context, int broker, Hooks hooks)
    : context_(context),
      broker_(broker),
      hooks_(std::move(hooks)),
      timer_(context.place.host.gate, [this] { on_timer(); }) {}

void Channel::dial() {
  if (state_ != State::closed) return;
  if (!can_dial()) return timer_.set_by(dials_at_);
  const auto& config = context_.config;
  const Placement& place = context_.place;
  state_ = State::connecting;
  last_dialled_ = context_.now();
  if (context_.profile.reconnect_backoff_counts_twice) pace_librdkafka();
  const auto windows = models::socket_windows(place.host_spec, config.send_buffer, config.receive_buffer);
  socket_ = sim::connect(place.world.network, place.host, windows, *place.brokers[broker_], *this);
  connect_deadline_ = context_.now() + java_backoff(config.setup_timeout, config.setup_timeout_max, failed_connects_,
                                                    draw_jitter(context_.random));
  timer_.set_by(connect_deadline_);
}

void Channel::pace_librdkafka() {
  const auto& config = context_.config;
  if (dials_at_ + config.reconnect_backoff_max < context_.now() || next_backoff_ == Duration{})
    next_backoff_ = config.reconnect_backoff;
  dials_at_ = context_.now() +
              std::min(config.reconnect_backoff_max, scaled(next_backoff_, context_.random.between(0.75, 1.5)));
  next_backoff_ = std::min(2 * next_backoff_, config.reconnect_backoff_max);
}

void Channel::forget_backoff() {
  if (context_.profile.reconnect_backoff_counts_twice) dials_at_ = Instant{-forever};
}

void Channel::on_connected() {
  state_ = State::greeting;
  failed_connects_ = 0;
  const auto deadline = context_.now() + context_.config.request_timeout;
  send(kafka::ApiVersionsRequest{},
       context_.profile.scan_period > Duration{} ? std::min(deadline, connect_deadline_) : deadline,
       [this](const Reply& reply) {
         if (reply.error != Error::none) return;
         state_ = State::ready;
         failures_ = 0;
       });
}

bool Channel::can_send() const {
  if (state_ != State::ready) return false;
  if (context_.profile.builds_a_request_ahead) return unwritten_.empty() && socket_.flushed();
  return in_flight() < context_.config.max_in_flight && socket_.flushed();
}

void Channel::send(kafka::Request request, Instant deadline, OnReply on_reply) {
  const auto* produce = std::get_if<kafka::ProduceRequest>(&request);
  const bool gets_response = produce == nullptr || produce->acks != settings::Acks::none;
  deadline = context_.noticed(std::max(deadline, context_.now() + shortest_wait));
  requests_.push_back({deadline, std::move(on_reply), gets_response});
  unwritten_.push_back(std::move(request));
  last_used_ = context_.now();
  timer_.set_by(deadline);
  write_what_fits();
}

void Channel::write_what_fits() {
  if (unwritten_.empty() || in_flight() > context_.config.max_in_flight) return;
  kafka::send(socket_, std::move(unwritten_.back()));
  unwritten_.clear();
  if (!requests_.back().gets_response) timer_.set_now();
}

void Channel::complete_oldest(kafka::Response* response) {
  if (slept_through_ != never) tell_of_oversleeping();
  const auto request = std::ranges::find(requests_, response != nullptr, &Pending::gets_response);
  const auto on_reply = std::move(request->on_reply);
  requests_.erase(request);
  last_used_ = context_.now();
  write_what_fits();
  on_reply({response});
}

void Channel::on_message(std::unique_ptr<sim::Message> message) {
  complete_oldest(&kafka::response_in(*message));
  hooks_.changed();
}

void Channel::on_flushed() {
  // With acks=0, being written to the socket is success.
  const auto is_done = [this] {
    const auto written = requests_.end() - std::ssize(unwritten_);
    return socket_.flushed() &&
           std::any_of(requests_.begin(), written, [](const Pending& request) { return !request.gets_response; });
  };
  while (is_done()) complete_oldest(nullptr);
  hooks_.changed();
}

void Channel::on_timer() {
  const auto now = context_.now();
  if (state_ == State::closed) return now < dials_at_ ? timer_.set(dials_at_) : hooks_.changed();
  if (std::ranges::any_of(requests_, [](const Pending& request) { return !request.gets_response; })) on_flushed();
  Instant due = last_used_ + context_.config.max_idle;
  if (state_ == State::connecting) due = connect_deadline_;
  if (!requests_.empty()) due = std::ranges::min_element(requests_, {}, &Pending::deadline)->deadline;
  if (now < due) return timer_.set_by(due);
  if (requests_.empty() || now >= context_.sleeps_until) return disconnect(Error::no_response);
  context_.overslept = true;
  slept_through_ = due;
  timer_.set_by(context_.sleeps_until);
}

void Channel::tell_of_oversleeping() {
  const Duration late = context_.now() - std::exchange(slept_through_, never);
  if (late < least_oversleep_told) return;
  context_.place.world.journal.record(
      oversleeping_event, context_.place.owner,
      fmt::format("No record woke the producer, so it slept for {} past the timeout of a request to node {}",
                  format_seconds(to_seconds(late)), broker_ + 1));
}

void Channel::notice_timeout() {
  if (std::ranges::any_of(requests_, [this](const Pending& request) { return request.deadline <= context_.now(); }))
    disconnect(Error::no_response);
}

void Channel::hang_up_if_idle() {
  if (!requests_.empty()) return;
  state_ = State::closed;
  last_dialled_ = Instant{-forever};
  socket_.close();
}

void Channel::disconnect(Error error) {
  if (slept_through_ != never) tell_of_oversleeping();
  const State was = std::exchange(state_, State::closed);
  const auto& config = context_.config;
  if (was != State::ready || !requests_.empty()) {
    context_.place.world.journal.sample("connection_lost", context_.place.owner, [&] {
      return describe_loss(broker_ + 1, was == State::connecting, error == Error::no_response);
    });
  }
  if (was == State::connecting) ++failed_connects_;
  if (!context_.profile.reconnect_backoff_counts_twice) {
    dials_at_ = context_.now() + java_backoff(config.reconnect_backoff, config.reconnect_backoff_max, failures_++,
                                              draw_jitter(context_.random));
  } else if (was != State::ready) {
    pace_librdkafka();
  }
  dials_at_ = std::max(dials_at_, context_.now() + shortest_wait);

  const auto sent = std::ssize(requests_) - std::ssize(unwritten_) - (socket_.flushed() ? 0 : 1);
  socket_.close();
  unwritten_.clear();
  const auto failed = std::exchange(requests_, {});
  for (std::ptrdiff_t index = 0; index < std::ssize(failed); ++index)
    failed[index].on_reply({nullptr, error, index < sent});
  hooks_.lost(was == State::ready);
}

Cause Channel::holdup(Cause otherwise) const {
  if (state_ != State::ready) return Cause::failure;
  for (const auto obstacle : {socket_.outbound_obstacle(), socket_.inbound_obstacle()}) {
    if (obstacle != sim::Obstacle::none) return models::cause_of(obstacle);
  }
  const auto* server = dynamic_cast<const kafka::Server*>(socket_.peer());
  const Cause at_server = server != nullptr ? server->holdup() : Cause::none;
  return at_server != Cause::none ? at_server : otherwise;
}

}  // namespace mirrorlab::clients
