#include "models/mirror/group.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"

namespace mirrorlab::mirror {

Group::Member::Member(Group& group, pipeline::Worker& worker)
    : worker(&worker),
      name(worker.name()),
      heartbeat(worker.host().gate, [&group, this] { group.on_heartbeat(*this); }),
      session(group.world_.loop, [&group, this] { group.expel(*this); }) {}

Group::Group(models::World& world, const settings::GroupConfig& config, std::string name, int tasks)
    : world_(world),
      config_(config),
      name_(std::move(name)),
      random_(world.random.fork(name_ + " group")),
      delay_(world.loop,
             [this] {
               // Every member was told when the delay ends, and rejoins then without waiting for a heartbeat.
               delay_is_over_ = true;
               begin_rebalance();
               for (Member& member : members_) {
                 if (member.worker != nullptr) member.heartbeat.set_now();
               }
             }),
      barrier_(world.loop, [this] { finish_rebalance(); }) {
  for (core::TaskId task = 0; task < tasks; ++task) unassigned_.insert(task);
}

Group::Member& Group::member_of(const pipeline::Worker& worker) {
  return *std::ranges::find(members_, &worker, &Member::worker);
}

void Group::join(pipeline::Worker& worker) {
  begin_rebalance();
  Member& member = members_.emplace_back(*this, worker);
  member.heartbeat.set_after(random_.between(Duration{}, config_.heartbeat_interval));
  member.session.set_after(config_.session_timeout);
}

void Group::begin_leaving(pipeline::Worker& worker) { member_of(worker).leaving = true; }

void Group::end(pipeline::Worker& worker, bool cleanly) {
  Member& member = member_of(worker);
  member.worker = nullptr;
  member.heartbeat.cancel();
  if (!cleanly && !member.expelled) return;
  drop(member);
  members_.remove_if([&](const Member& other) { return &other == &member; });
}

void Group::on_heartbeat(Member& member) {
  member.heartbeat.set_after(std::max<Duration>(config_.heartbeat_interval, 1ms));
  if (member.expelled) {
    // It has run on without knowing, and its tasks may be running elsewhere too.
    member.worker->stop_all_tasks();
    return rejoin_if_idle(member);
  }
  member.session.set_after(config_.session_timeout);
  if (!std::exchange(member.has_rejoined, true)) barrier_.set_now();
}

void Group::rejoin_if_idle(Member& member) {
  if (member.leaving || !member.worker->assigned().empty()) return;
  begin_rebalance();
  member.expelled = false;
  member.has_rejoined = true;
  member.session.set_after(config_.session_timeout);
}

void Group::expel(Member& member) {
  world_.journal.record("worker_lost", member.name,
                        fmt::format("Member has failed, removing it from the group (session.timeout.ms is {})",
                                    format_duration(config_.session_timeout)));
  drop(member);
  if (member.worker == nullptr) members_.remove_if([&](const Member& other) { return &other == &member; });
}

void Group::drop(Member& member) {
  if (std::exchange(member.expelled, true)) return;
  has_lost_tasks_ = has_lost_tasks_ || !member.tasks.empty();
  for (const core::TaskId task : member.tasks) revoked_.erase(task);
  unassigned_.merge(member.tasks);
  if (leader_ == &member) leader_ = nullptr;
  begin_rebalance();
}

void Group::task_stopped(core::TaskId task, pipeline::Worker& worker) {
  Member& member = member_of(worker);
  if (member.expelled) return rejoin_if_idle(member);
  if (member.leaving || revoked_.erase(task) == 0) return;
  member.tasks.erase(task);
  unassigned_.insert(task);
  begin_rebalance();
  member.has_rejoined = true;
}

// The others hear of it at their next heartbeat, and it ends when all of them have.
void Group::begin_rebalance() {
  barrier_.set_now();
  if (std::exchange(rebalancing_, true)) return;
  for (Member& member : members_) member.has_rejoined = false;
}

void Group::finish_rebalance() {
  std::vector<Member*> members;
  for (Member& member : members_) {
    if (member.expelled) continue;
    if (!member.has_rejoined || member.leaving) return;
    members.push_back(&member);
  }
  rebalancing_ = false;
  if (members.empty()) return;
  const bool same_leader = leader_ != nullptr;
  if (!same_leader)
    leader_ = members[std::exchange(has_formed_, true) ? random_.below(static_cast<int>(members.size())) : 0];
  if (waits_for_lost_tasks(same_leader)) return;
  deal(members);
  revoke_surplus(members);
}

// Only the leader remembers who had what, so a new leader sees no lost tasks and waits for nothing.
bool Group::waits_for_lost_tasks(bool same_leader) {
  if (has_lost_tasks_ && same_leader && !delay_is_over_ && config_.rebalance_delay > Duration{}) {
    if (delay_.armed()) return true;
    delay_.set_after(config_.rebalance_delay);
    world_.journal.record(
        "rebalance_delayed", name_,
        fmt::format("{} stay unassigned for scheduled.rebalance.max.delay.ms ({}), even if their worker returns",
                    counted(std::ssize(unassigned_), "lost task"), format_duration(config_.rebalance_delay)));
    return true;
  }
  delay_.cancel();
  has_lost_tasks_ = delay_is_over_ = false;
  return false;
}

void Group::deal(const std::vector<Member*>& members) {
  for (const core::TaskId task : std::exchange(unassigned_, {})) {
    Member& lightest =
        **std::ranges::min_element(members, {}, [](const Member* member) { return member->tasks.size(); });
    lightest.tasks.insert(task);
    if (lightest.worker != nullptr) lightest.worker->start_task(task);
  }
}

void Group::revoke_surplus(const std::vector<Member*>& members) {
  if (!revoked_.empty()) return;
  std::size_t tasks = 0;
  for (const Member* member : members) tasks += member->tasks.size();
  const std::size_t share = tasks / members.size();
  std::size_t with_one_more = tasks % members.size();
  for (Member* member : members) {
    const bool keeps_one_more = member->tasks.size() > share && with_one_more > 0;
    if (keeps_one_more) --with_one_more;
    std::size_t kept = 0;
    for (const core::TaskId task : member->tasks) {
      if (++kept <= share + (keeps_one_more ? 1 : 0) || member->worker == nullptr) continue;
      revoked_.insert(task);
      member->worker->stop_task(task);
    }
  }
}

}  // namespace mirrorlab::mirror
