#include "models/mirror/coordinator_link.hpp"

#include <algorithm>
#include <utility>

#include "models/clients/backoff.hpp"

namespace mirrorlab::mirror {
namespace {

using kafka::no_broker;

constexpr std::string_view gone = "it had gone";

// The client of the offsets topic has the worker's keys too, but a consumer's default for this one.
settings::ConnectionConfig connection_of(const settings::ConsumerConfig& consumer) {
  settings::ConnectionConfig connection = consumer.connection;
  if (!consumer.origins.contains("request.timeout.ms")) connection.request_timeout = 40s;
  return connection;
}

}  // namespace

CoordinatorLink::CoordinatorLink(const clients::Placement& place, const settings::MirrorConfig& config, int partition,
                                 bool just_started, Hooks hooks)
    : group_(config.group),
      connection_(connection_of(config.offsets_consumer)),
      partition_(partition),
      bootstrapping_(just_started),
      hooks_(std::move(hooks)),
      cluster_(place, config.offsets_consumer.client, connection_, {partition}, [this] { search(); }),
      silence_(place.host.gate, [this] { lose("it was silent for session.timeout.ms"); }),
      patience_(place.host.gate, [this] { hooks_.unreachable(); }),
      backoff_(place.host.gate, [this] { search(); }) {
  for (int broker = 0; broker < cluster_.brokers(); ++broker) {
    const auto lost = [this, broker](bool /*was_ready*/) {
      if (broker == broker_) lose(gone);
    };
    channels_.emplace_back(cluster_.context(), broker, clients::Channel::Hooks{hooks_.changed, lost});
  }
}

bool CoordinatorLink::can_ask() const {
  return broker_ != no_broker && channels_[broker_].connected() && channels_[broker_].in_flight() == 0;
}

void CoordinatorLink::ask(sim::Callback serve, std::function<void(bool answered)> on_end) {
  const auto on_reply = [this, sent = cluster_.now(), on_end = std::move(on_end)](const clients::Reply& reply) {
    const bool answered =
        reply.response != nullptr && std::get<kafka::GroupResponse>(*reply.response).error == kafka::Error::none;
    if (answered) renew_session(sent);
    if (!answered && broker_ != no_broker)
      lose(reply.error == kafka::Error::no_response ? "it was silent for request.timeout.ms" : gone);
    on_end(answered);
  };
  channels_[broker_].send(kafka::GroupRequest{partition_, std::move(serve)},
                          cluster_.now() + connection_.request_timeout, on_reply);
}

// While a request hangs, the herder's thread holds the client from one heartbeat to the next. Only then can the thread
// that watches the session see that it has run out.
void CoordinatorLink::renew_session(Instant last_heartbeat) {
  const Duration interval = std::max<Duration>(group_.heartbeat_interval, clients::shortest_wait);
  const auto heartbeats = (cluster_.now() - last_heartbeat + group_.session_timeout) / interval + 1;
  silence_.set(last_heartbeat + heartbeats * interval);
}

void CoordinatorLink::lose(std::string_view why) {
  why_lost_ = why;
  clients::Channel& channel = channels_[std::exchange(broker_, no_broker)];
  silence_.cancel();
  if (!channel.closed()) channel.on_closed();
  patience_.set_after(group_.heartbeat_interval);
  failed_searches_ = 0;
  search();
}

// The broker that it asks may be the silent one.
void CoordinatorLink::search() {
  if (broker_ != no_broker || asking_the_way_ || backoff_.armed()) return;
  const int broker = cluster_.any_ready();
  if (broker == no_broker) return;
  asking_the_way_ = true;
  cluster_.send(broker, kafka::MetadataRequest{1}, [this](const clients::Reply& reply) { on_found(reply); });
}

// It counts as found once it may be dialled. So the workers of a crashed coordinator keep their tasks until it is
// replaced.
void CoordinatorLink::on_found(const clients::Reply& reply) {
  asking_the_way_ = false;
  if (reply.response == nullptr) return back_off();
  const int leader = std::get<kafka::MetadataResponse>(*reply.response).metadata->partitions[partition_].leader;
  if (leader == no_broker || !channels_[leader].can_dial()) return back_off();
  // The first search goes to a bootstrap address, which is never used again. So until a routine refresh of metadata,
  // another needs a new connection.
  if (std::exchange(bootstrapping_, false)) cluster_.hang_up_idle_channels();
  broker_ = leader;
  why_lost_ = {};
  patience_.cancel();
  renew_session(cluster_.now());
  channels_[leader].dial();
}

void CoordinatorLink::back_off() {
  const Duration wait = clients::java_backoff(connection_.retry_backoff, connection_.retry_backoff_max,
                                              failed_searches_++, clients::draw_jitter(cluster_.context().random));
  backoff_.set_after(std::max(wait, clients::shortest_wait));
}

}  // namespace mirrorlab::mirror
