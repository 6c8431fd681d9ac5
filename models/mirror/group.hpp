#pragma once

#include <list>
#include <set>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "models/mirror/assignment.hpp"
#include "settings/mirror_config.hpp"

namespace mirrorlab::mirror {

// Connect's incremental rebalancing: who runs which task, and how long a lost worker's tasks wait.
// The coordinator is taken to be always reachable.
class Group final : public Assignment {
 public:
  Group(models::World& world, const settings::GroupConfig& config, std::string name, int tasks);

  void join(pipeline::Worker& worker) override;
  void begin_leaving(pipeline::Worker& worker) override;
  // A clean exit says goodbye; a crash is noticed when the session runs out.
  void end(pipeline::Worker& worker, bool cleanly) override;
  void task_stopped(core::TaskId task, pipeline::Worker& worker) override;
  [[nodiscard]] bool is_stable() const override { return !rebalancing_ && revoked_.empty(); }

 private:
  struct Member {
    Member(Group& group, pipeline::Worker& worker);

    pipeline::Worker* worker;  // Null once its process has ended.
    std::string name;
    std::set<core::TaskId> tasks;
    bool expelled = false;
    bool leaving = false;
    bool has_rejoined = true;
    sim::Timer heartbeat;
    sim::Timer session;
  };

  Member& member_of(const pipeline::Worker& worker);
  void on_heartbeat(Member& member);
  void expel(Member& member);
  void drop(Member& member);
  void rejoin_if_idle(Member& member);
  void begin_rebalance();
  void finish_rebalance();
  bool waits_for_lost_tasks(bool same_leader);
  void deal(const std::vector<Member*>& members);
  void revoke_surplus(const std::vector<Member*>& members);

  models::World& world_;
  const settings::GroupConfig& config_;
  std::string name_;
  Random random_;
  std::list<Member> members_;
  const Member* leader_ = nullptr;
  bool has_formed_ = false;
  bool rebalancing_ = false;
  std::set<core::TaskId> unassigned_;
  std::set<core::TaskId> revoked_;  // Still stopping on their old worker.
  bool has_lost_tasks_ = false;
  bool delay_is_over_ = false;
  sim::Timer delay_;
  sim::Timer barrier_;
};

}  // namespace mirrorlab::mirror
