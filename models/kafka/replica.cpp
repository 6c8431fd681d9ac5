#include "models/kafka/replica.hpp"

#include <algorithm>

#include "base/prefetch.hpp"
#include "models/kafka/broker.hpp"
#include "models/kafka/cluster.hpp"
#include "models/kafka/session.hpp"

namespace mirrorlab::kafka {

Replica::Replica(Broker& broker, Partition& partition, int place)
    : broker_(broker), partition_(partition), place_(place), log_(partition.log) {}

// Each pass reads only what the one before has asked for.
void Replica::prefetch_leaders(std::span<Replica* const> leaders) {
  for (const Replica* leader : leaders) {
    if (leader != nullptr) prefetch(*leader);
  }
  for (const Replica* leader : leaders) {
    if (leader == nullptr) continue;
    prefetch(*leader->log_);
    prefetch(leader->partition_);
    prefetch_back(leader->waiters_);
    for (const FetchSlot* slot : leader->watchers_) prefetch(*slot);
  }
  for (const Replica* leader : leaders) {
    if (leader != nullptr) leader->log_->prefetch_end();
  }
}

void Replica::prefetch_position() const {
  prefetch(place_);
  prefetch(log_);
  prefetch(high_watermark_);
}

void Replica::learn(const PartitionState& state) {
  const bool new_epoch = state.leadership.epoch != state_.leadership.epoch;
  state_ = state;
  proposed_.reset();
  if (new_epoch) {
    leads_ = state.leadership.leader == broker_.index();
    if (leads_) take_over();
    if (!leads_) turn_clients_away();
    wake_watchers();
  }
  if (!leads_) return;
  for (FetchSlot* slot : watchers_) {
    if (slot->is_follower() && !holds(state_.in_sync, slot->place)) slot->session->keep_checking(*slot);
  }
  advance_high_watermark();
}

void Replica::take_over() {
  log_ = log_->fork(end_, state_.leadership.epoch);
  epoch_start_ = end_;
  high_watermark_ = std::clamp(high_watermark_, log_->start(), end_);
  followers_.assign(partition_.places(), {});
  for (int place = 0; place < partition_.places(); ++place) {
    if (holds(state_.in_sync, place)) followers_[place].caught_up = broker_.now();
  }
  broker_.cluster().adopt_history(partition_, log_, state_.leadership.epoch);
  broker_.cluster().commit(partition_, *log_, high_watermark_);
}

void Replica::resign() {
  if (std::exchange(leads_, false)) turn_clients_away();
}

void Replica::forget() {
  state_ = {};
  leads_ = false;
  proposed_.reset();
  high_watermark_ = std::min(checkpoint_, end_);
}

Replica::Appended Replica::append(const ProduceRequest::Part& part, settings::Acks acks) {
  if (!serves_clients()) return {Error::not_leader};
  if (acks == settings::Acks::all && !has_enough_replicas()) return {Error::not_enough_replicas};
  if (part.batch->size > partition_.config->max_message_bytes) return {Error::message_too_large};
  if (part.batch->size > partition_.config->segment_bytes) return {Error::record_list_too_large};
  if (part.sequence.present()) {
    const auto verdict = log_->producers().judge(part.sequence, part.batch->count);
    if (verdict.error != Error::none || verdict.duplicate_ends)
      return {verdict.error, verdict.duplicate_ends.value_or(0)};
  }
  before_append();
  log_->append(*part.batch, part.sequence, broker_.now());
  after_append();
  return {Error::none, end_};
}

void Replica::append(const Log::Run& run) {
  before_append();
  log_->append(run);
  after_append();
}

// A fetch session leaves idle partitions out of its requests, yet each request showed their follower caught up.
void Replica::before_append() {
  for (FetchSlot* slot : watchers_) {
    if (!slot->is_follower() || !slot->active) continue;
    slot->session->wake(*slot);
    Progress& follower = followers_[slot->place];
    if (follower.end != end_) continue;
    follower.last_fetch = follower.caught_up = std::max(follower.caught_up, slot->session->last_request());
    follower.leader_end_at_last_fetch = end_;
  }
}

void Replica::after_append() {
  if (log_ != partition_.log) broker_.cluster().stats().truncated += log_->end() - end_;
  end_ = log_->end();
  advance_high_watermark();
  if (!log_->wants_coarsening()) return;
  Offset settled = end_;
  for (const Replica* replica : partition_.replicas) settled = std::min(settled, replica->end_);
  log_->coarsen(broker_.now(), high_watermark_, settled);
}

void Replica::unwatch(FetchSlot& slot) { watchers_.erase(std::ranges::find(watchers_, &slot)); }

void Replica::stop_awaiting(const Session& session) {
  std::erase_if(waiters_, [&](const Waiter& waiter) { return waiter.session == &session; });
}

Error Replica::outcome_of_commit() const {
  return has_enough_replicas() ? Error::none : Error::not_enough_replicas_after_append;
}

void Replica::turn_clients_away() {
  for (const Waiter& waiter : waiters_) waiter.session->settle(waiter.part, Error::not_leader);
  waiters_.clear();
  wake_watchers();
}

void Replica::wake_watchers() {
  for (FetchSlot* slot : watchers_) slot->session->wake(*slot);
}

bool Replica::note_fetch(int place, Offset offset) {
  Progress& follower = followers_[place];
  if (offset >= end_) {
    follower.caught_up = broker_.now();
  } else if (offset >= follower.leader_end_at_last_fetch) {
    follower.caught_up = std::max(follower.caught_up, follower.last_fetch);
  }
  const bool moved = follower.end != offset;
  follower.end = offset;
  follower.leader_end_at_last_fetch = end_;
  follower.last_fetch = broker_.now();

  const bool in_sync = holds(state_.in_sync, place);
  if (!in_sync && offset >= std::max(high_watermark_, epoch_start_) && broker_.sees_live(partition_.brokers[place])) {
    propose(state_.in_sync | only(place));
  }
  if (moved) advance_high_watermark();
  return in_sync;
}

// Whatever comes back under that id has to fetch before it counts again.
void Replica::forget_follower(int broker) {
  const int place = partition_.place_of(broker);
  if (leads_ && place >= 0) followers_[place].end = unknown;
}

bool Replica::is_caught_up(const Progress& follower) const {
  return follower.end == end_ || broker_.now() - follower.caught_up <= broker_.config().replica_lag_time_max;
}

void Replica::shrink_isr() {
  if (!leads_) return;
  ReplicaSet kept = state_.in_sync;
  for (int place = 0; place < partition_.places(); ++place) {
    if (place != place_ && !is_caught_up(followers_[place])) kept &= ~only(place);
  }
  if (kept != state_.in_sync) propose(kept);
  advance_high_watermark();
}

void Replica::propose(ReplicaSet in_sync) {
  if (proposed_ || broker_.host().isolation.active()) return;
  if (broker_.cluster().controller().alter_isr(partition_, state_.version, in_sync)) proposed_ = in_sync;
}

void Replica::advance_high_watermark() {
  if (broker_.config().version >= Version{3, 7} && !has_enough_replicas()) return;
  // An addition to the ISR counts at once, a removal only when the controller has confirmed it.
  const ReplicaSet awaited = state_.in_sync | proposed_.value_or(0);
  Offset lowest = end_;
  for (int place = 0; place < partition_.places(); ++place) {
    const Progress& follower = followers_[place];
    if (place == place_ || follower.end >= lowest) continue;
    const bool about_to_join = !holds(awaited, place) && follower.end != unknown && is_caught_up(follower) &&
                               broker_.sees_live(partition_.brokers[place]);
    if (holds(awaited, place) || about_to_join) lowest = follower.end;
  }
  if (lowest <= high_watermark_) return;

  high_watermark_ = lowest;
  broker_.cluster().commit(partition_, *log_, high_watermark_);
  std::erase_if(waiters_, [this](const Waiter& waiter) {
    if (waiter.end <= high_watermark_) waiter.session->settle(waiter.part, outcome_of_commit());
    return waiter.end <= high_watermark_;
  });
  for (FetchSlot* slot : watchers_) {
    // A new high watermark alone does not release a follower's fetch.
    slot->is_follower() ? slot->session->mark(*slot) : slot->session->wake(*slot);
  }
}

void Replica::apply_retention() {
  if (leads_) log_->apply_retention(broker_.now(), high_watermark_);
}

Cause Replica::holdup() const {
  for (int place = 0; place < partition_.places(); ++place) {
    if (!holds(state_.in_sync, place)) continue;
    const Cause cause = partition_.replicas[place]->broker_.holdup();
    if (cause != Cause::none) return cause;
  }
  return has_enough_replicas() ? Cause::replication : Cause::failure;
}

void Replica::copy(const FetchResponse::Part& part) {
  if (log_ != part.log) log_ = part.log;
  end_ = part.end;
  high_watermark_ = std::min(part.high_watermark, end_);
}

void Replica::truncate(const EpochEnd& leaders) {
  end_ = std::min({end_, leaders.end, log_->end_of_epoch(leaders.epoch).end});
  high_watermark_ = std::min(high_watermark_, end_);
}

}  // namespace mirrorlab::kafka
