#pragma once

#include <algorithm>
#include <map>
#include <memory>

#include "models/mirror/assignment.hpp"
#include "models/mirror/member.hpp"

namespace mirrorlab::mirror {

// Connect's way: the workers are members of a group on the target cluster.
class Group final : public Assignment {
 public:
  Group(kafka::Cluster& target, const settings::MirrorConfig& config, const std::string& name, int tasks)
      : config_(config),
        tasks_(tasks),
        coordinator_(target, name, config.group.session_timeout, config.group.rebalance_delay) {}

  void join(pipeline::Worker& worker) override {
    const auto& member = members_[worker.index()] = std::make_shared<Member>(worker, coordinator_, config_, tasks_);
    if (worker.host().now() == Instant{}) member->join_at_once();
  }
  void begin_leaving(pipeline::Worker& worker) override { members_.at(worker.index())->begin_leaving(); }
  // A crash is noticed when the session runs out.
  void end(pipeline::Worker& worker, bool cleanly) override {
    if (cleanly) members_.at(worker.index())->say_goodbye();
    members_.erase(worker.index());
  }
  void task_stopped(core::TaskId /*task*/, pipeline::Worker& worker) override {
    members_.at(worker.index())->on_task_stopped();
  }
  [[nodiscard]] bool is_stable() const override {
    return !coordinator_.is_rebalancing() &&
           std::ranges::all_of(members_, [](const auto& member) { return member.second->has_settled(); });
  }

 private:
  const settings::MirrorConfig& config_;
  int tasks_;
  Coordinator coordinator_;
  std::map<int, std::shared_ptr<Member>> members_;  // By worker.
};

}  // namespace mirrorlab::mirror
