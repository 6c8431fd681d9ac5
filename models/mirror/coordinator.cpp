#include "models/mirror/coordinator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "experiment/groups_topic.hpp"
#include "models/kafka/broker.hpp"

namespace mirrorlab::mirror {
namespace {

using Kind = Coordinator::Answer::Kind;

// How often what waits for a broker to recover looks again.
constexpr Duration recheck = 100ms;

}  // namespace

Coordinator::Member::Member(Coordinator& coordinator, MemberId id)
    : session(coordinator.cluster_.world().loop, [&coordinator, id] { coordinator.on_session_over(id); }) {}

Coordinator::Coordinator(kafka::Cluster& cluster, std::string group, Duration session_timeout, Duration rebalance_delay)
    : cluster_(cluster),
      partition_(cluster.partition(groups_topic_of(cluster.spec()).value(), 0)),
      group_(std::move(group)),
      session_timeout_(session_timeout),
      rebalance_delay_(rebalance_delay),
      random_(cluster.world().random.fork(group_ + " group")),
      gathering_(cluster.world().loop, [this] { has_newcomers_ ? gather() : finish_rebalance(); }),
      barrier_(cluster.world().loop, [this] { finish_rebalance(); }) {}

sim::Host* Coordinator::host() const {
  const int leader = partition_.state.leadership.leader;
  if (leader == kafka::no_broker) return nullptr;
  const kafka::Broker& broker = cluster_.broker(leader);
  return broker.responsive() && broker.replica_of(partition_.index)->serves_clients() ? &broker.host() : nullptr;
}

Coordinator::Answer Coordinator::join(const Application& application) {
  const MemberId id = application.id;
  if (!application.id_is_new && !members_.contains(id)) return {Kind::unknown_member};
  begin_rebalance();
  has_newcomers_ = has_newcomers_ || !members_.contains(id);
  if (members_.empty()) {
    leader_ = id;
    if (cluster_.world().now() > Instant{}) gather();
  }
  Member& member = members_.try_emplace(id, *this, id).first->second;
  member.name = application.name;
  member.process = application.process;
  member.tasks = application.claims;
  member.has_joined = true;
  return heartbeat(id);
}

Coordinator::Answer Coordinator::heartbeat(MemberId id) {
  const auto found = members_.find(id);
  if (found == members_.end()) return {Kind::unknown_member};
  Member& member = found->second;
  member.session.set_after(session_timeout_);
  if (rebalancing_) return {member.has_joined ? Kind::joining : Kind::rejoin};
  return {Kind::fine, generation_, member.tasks, rejoin_at_};
}

void Coordinator::leave(MemberId id) {
  const auto member = members_.extract(id);
  if (!member) return;
  has_lost_tasks_ = has_lost_tasks_ || !member.mapped().tasks.empty();
  begin_rebalance();
}

// A group that was empty waits until no more members come.
void Coordinator::gather() {
  has_newcomers_ = false;
  gathering_.set_after(cluster_.spec().config.group_initial_delay);
}

// Only a broker that runs can expel anyone, and one that takes the group over starts every session afresh.
void Coordinator::on_session_over(MemberId id) {
  Member& member = members_.at(id);
  if (host() == nullptr) return member.session.set_after(recheck);
  if (const Instant due = partition_.taken_over_at + session_timeout_; cluster_.world().now() < due)
    return member.session.set(due);
  cluster_.world().journal.record(
      "worker_lost", member.name,
      fmt::format("Member has failed, removing it from the group (session.timeout.ms is {})",
                  format_duration(session_timeout_)));
  leave(id);
}

// The others hear of it at their next heartbeat, and it ends when all of them have joined.
void Coordinator::begin_rebalance() {
  barrier_.set_now();
  if (std::exchange(rebalancing_, true)) return;
  for (auto& [id, member] : members_) member.has_joined = false;
}

// The assignment is a record, which every replica in sync must have.
bool Coordinator::can_store_assignment() const {
  for (int place = 0; place < partition_.places(); ++place) {
    if (kafka::holds(partition_.state.in_sync, place) && !cluster_.broker(partition_.brokers[place]).responsive())
      return false;
  }
  // A cluster that could never store one has been warned of.
  return host() != nullptr &&
         kafka::size_of(partition_.state.in_sync) >= std::min(partition_.min_in_sync, partition_.places());
}

void Coordinator::finish_rebalance() {
  Shares claims;
  for (const auto& [id, member] : members_) {
    if (!member.has_joined) return;
    claims[id] = member.tasks;
  }
  if (claims.empty() || gathering_.armed()) return;
  if (!can_store_assignment()) return barrier_.set_after(recheck);
  if (!claims.contains(leader_))
    leader_ = std::next(claims.begin(), random_.below(static_cast<int>(claims.size())))->first;
  const auto leader = members_.at(leader_).process.lock();
  if (!leader) return;  // Until its session is over.

  Deal deal = leader->lead(claims, ++generation_);
  rebalancing_ = false;
  rejoin_at_ = deal.rejoin_at;
  record_fate_of_lost_tasks(deal);
  for (auto& [id, member] : members_) member.tasks = std::move(deal.shares[id]);
  for (auto& [id, member] : members_) {
    if (const auto process = member.process.lock()) process->on_dealt();
  }
}

void Coordinator::record_fate_of_lost_tasks(const Deal& deal) {
  models::Journal& journal = cluster_.world().journal;
  const bool were_lost = std::exchange(has_lost_tasks_, false);
  if (deal.newly_waiting > 0) {
    journal.record(
        "rebalance_delayed", group_,
        fmt::format("{} stay unassigned for scheduled.rebalance.max.delay.ms ({}), even if their worker returns",
                    counted(deal.newly_waiting, "lost task"), format_duration(rebalance_delay_)));
  } else if (were_lost && deal.leader_is_new && rebalance_delay_ > Duration{}) {
    journal.record(
        "group_leader_changed", group_,
        fmt::format("{} now leads the group, and deals out the lost tasks at once", members_.at(leader_).name));
  }
}

}  // namespace mirrorlab::mirror
