#include "models/clients/cluster_client.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "models/clients/backoff.hpp"

namespace mirrorlab::clients {

using kafka::no_broker;

ClusterClient::ClusterClient(Placement place, const settings::Client& client, const settings::ConnectionConfig& config,
                             std::vector<int> partitions, sim::Callback changed)
    : context_{place, config, profile_of(client), place.world.random.fork(place.name)},
      partitions_(std::move(partitions)),
      changed_(std::move(changed)),
      leaders_(partitions_.size()),
      listed_(place.brokers.size(), true),
      head_start_(place.age),
      refresh_timer_(place.host.gate, [this] { refresh_if_due(); }) {
  context_.scan_phase = context_.random.between(Duration{}, profile().scan_period);
  for (int broker = 0; broker < std::ssize(place.brokers); ++broker) {
    channels_.emplace_back(
        context_, broker,
        Channel::Hooks{[this] { on_channel_change(); }, [this](bool was_ready) { on_channel_lost(was_ready); }});
  }
  group_by_leader();
  refresh_timer_.set_now();
}

bool ClusterClient::ready(int broker) {
  Channel& channel = channels_[broker];
  if (profile().refresh == Refresh::paced) {
    refresh_if_due();
    // A refresh that is due but has found no broker yet goes before everything else.
    if (!refreshing_ && std::max(refresh_wanted_, refresh_allowed_) <= now()) {
      channel.dial();
      return false;
    }
  } else if (!channel.connected()) {
    refresh_for_missing_leader();
  }
  channel.dial();
  return channel.can_send();
}

int ClusterClient::any_ready() {
  const int broker = choose_broker();
  return broker != no_broker && ready(broker) ? broker : no_broker;
}

void ClusterClient::send(int broker, kafka::Request request, OnReply on_reply, Instant deadline) {
  Duration timeout = context_.config.request_timeout;
  const auto* fetch = std::get_if<kafka::FetchRequest>(&request);
  if (fetch != nullptr && profile().prefetch == Prefetch::background) timeout += fetch->max_wait;
  channels_[broker].send(std::move(request), std::min(deadline, now() + timeout), std::move(on_reply));
}

void ClusterClient::note_awake() {
  context_.sleeps_until = now() + context_.config.request_timeout;
  if (std::exchange(context_.overslept, false)) std::ranges::for_each(channels_, &Channel::notice_timeout);
}

void ClusterClient::hang_up_idle_channels() { std::ranges::for_each(channels_, &Channel::hang_up_if_idle); }

void ClusterClient::refresh_by(Instant instant) {
  refresh_wanted_ = std::min(refresh_wanted_, instant);
  refresh_timer_.set_by(std::max(refresh_wanted_, refresh_allowed_));
}

void ClusterClient::refresh_after_error() {
  refresh_by(profile().refresh == Refresh::leader_query_late ? now() + context_.config.leader_query_interval : now());
}

void ClusterClient::refresh_for_missing_leader() { refresh_by(context_.noticed(now())); }

void ClusterClient::on_channel_change() {
  refresh_if_due();
  changed_();
}

void ClusterClient::on_channel_lost(bool was_ready) {
  const bool was_looking = !refreshing_ && std::max(refresh_wanted_, refresh_allowed_) <= now();
  if (was_looking && profile().refresh == Refresh::paced) back_off_refresh(++failed_refreshes_);
  was_ready ? refresh_by(now()) : refresh_for_missing_leader();
  on_channel_change();
}

void ClusterClient::refresh_if_due() {
  if (refreshing_) return;
  const Instant due = std::max(refresh_wanted_, refresh_allowed_);
  if (now() < due) return refresh_timer_.set_by(due);
  const int broker = choose_broker();
  if (broker == no_broker) return;
  channels_[broker].dial();
  if (!channels_[broker].can_send()) return;
  refreshing_ = true;
  send(broker, kafka::MetadataRequest{partitions()}, [this](const Reply& reply) { on_metadata(reply); });
}

// It may well be the deposed leader, or a broker that hangs.
int ClusterClient::choose_broker() {
  const bool least_loaded = profile().refresh == Refresh::paced;
  enum Rank { usable, connecting, dialable, backing_off, busy };
  const auto merit = [&](const Channel& channel) -> std::pair<Rank, std::int64_t> {
    if (channel.can_send())
      return {usable, least_loaded ? channel.in_flight() : -(channel.last_used().time_since_epoch() / 1s)};
    if (channel.can_dial()) return {dialable, channel.last_dialled().time_since_epoch().count()};
    if (channel.closed()) return {backing_off, channel.dials_at().time_since_epoch().count()};
    // librdkafka waits a second at most for one that is connecting.
    const bool awaited = !channel.connected() && (least_loaded || now() < channel.last_dialled() + 1s);
    return {awaited ? connecting : busy, 0};
  };
  int best = no_broker;
  const int start = context_.random.below(brokers());
  for (int step = 0; step < brokers(); ++step) {
    const int broker = (start + step) % brokers();
    if (listed_[broker] && (best == no_broker || merit(channels_[broker]) < merit(channels_[best]))) best = broker;
  }
  if (!least_loaded && best != no_broker && !channels_[best].can_send()) refresh_timer_.set_by(now() + 1s);
  const bool none_left = best == no_broker || merit(channels_[best]).first == backing_off;
  if (none_left && profile().rebootstraps && std::ranges::none_of(channels_, &Channel::connected)) {
    const bool widened = std::ranges::find(listed_, false) != listed_.end();
    listed_.assign(listed_.size(), true);
    if (widened) return choose_broker();
  }
  return best;
}

void ClusterClient::back_off_refresh(int streak) {
  const auto& config = context_.config;
  const Duration wait =
      profile().refresh == Refresh::paced
          ? java_backoff(config.retry_backoff, config.retry_backoff_max, streak - 1, draw_jitter(context_.random))
          : std::min<Duration>(config.leader_query_interval, config.retry_backoff);
  refresh_allowed_ = now() + std::max(wait, shortest_wait);
}

void ClusterClient::on_metadata(const Reply& reply) {
  refreshing_ = false;
  if (reply.response == nullptr) {
    unchanged_refreshes_ = 0;
    return back_off_refresh(++failed_refreshes_);
  }
  const kafka::Metadata& metadata = *std::get<kafka::MetadataResponse>(*reply.response).metadata;
  bool moved = false;
  for (int partition = 0; partition < partitions(); ++partition) {
    const kafka::Leadership told = metadata.partitions[partitions_[partition]];
    kafka::Leadership& known = leaders_[partition];
    if (told.epoch == known.epoch && told.leader == known.leader) continue;
    if (told.epoch < known.epoch && profile().knows_leader_epochs) continue;
    known = told;
    moved = true;
  }
  if (moved) group_by_leader();
  if (profile().forgets_absent_brokers && std::ranges::find(metadata.live, true) != metadata.live.end()) {
    listed_ = metadata.live;
    for (int broker = 0; broker < brokers(); ++broker) {
      if (!listed_[broker]) channels_[broker].forget_backoff();
    }
  }
  failed_refreshes_ = 0;
  // A routine refresh is no sign of trouble, and starts the count again.
  if (now() >= updated_at_ + context_.config.metadata_max_age) unchanged_refreshes_ = 0;
  unchanged_refreshes_ = moved ? 0 : unchanged_refreshes_ + 1;
  updated_at_ = now();
  const Duration max_age = context_.config.metadata_max_age;
  refresh_wanted_ = now() + max_age - std::exchange(head_start_, {}) % std::max<Duration>(max_age, 1ns);
  back_off_refresh(unchanged_refreshes_);
}

void ClusterClient::take_hint(int partition, kafka::Leadership hint) {
  if (!profile().takes_leader_hints || hint.leader == no_broker || hint.epoch <= leaders_[partition].epoch) return;
  const int before = leaders_[partition].leader;
  leaders_[partition] = hint;
  listed_[hint.leader] = true;
  std::erase(led_by_[before == no_broker ? brokers() : before], partition);
  led_by_[hint.leader].push_back(partition);
}

void ClusterClient::group_by_leader() {
  led_by_.assign(brokers() + 1, {});
  for (int partition = 0; partition < partitions(); ++partition) {
    const int leader = leaders_[partition].leader;
    led_by_[leader == no_broker ? brokers() : leader].push_back(partition);
  }
}

Cause ClusterClient::holdup(int partition, Cause otherwise) const {
  const int leader = leaders_[partition].leader;
  return leader == no_broker ? Cause::failure : channels_[leader].holdup(otherwise);
}

}  // namespace mirrorlab::clients
