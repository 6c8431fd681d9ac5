#pragma once

#include <memory>

#include "models/mirror/coordinator.hpp"
#include "models/mirror/coordinator_link.hpp"
#include "models/mirror/status_writer.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::mirror {

// A worker's side of its group: it joins, heartbeats, and starts and stops the tasks that it is told to.
class Member final : public Participant, public std::enable_shared_from_this<Member> {
 public:
  Member(pipeline::Worker& worker, Coordinator& coordinator, const settings::MirrorConfig& config, int tasks);

  // For the workers of time 0, whose group is older than the run.
  void join_at_once();
  void begin_leaving() { leaving_ = true; }
  void say_goodbye();
  void on_task_stopped() { speak(); }
  [[nodiscard]] bool has_settled() const { return step_ == Step::working; }

  Deal lead(const Shares& claims, int generation) override;
  void on_dealt() override;

 private:
  enum class Step { must_join, joining, working };

  Coordinator::Application application();
  void speak();
  void hear(const Coordinator::Answer& answer);
  void take_share(const Coordinator::Answer& answer);
  void give_up_tasks();
  void rejoin();

  pipeline::Worker& worker_;
  Coordinator& coordinator_;
  const settings::GroupConfig& config_;
  Assignor assignor_;
  MemberId id_;
  int generation_ = 0;
  Step step_ = Step::must_join;
  Tasks tasks_;
  bool has_id_ = false;  // The coordinator has answered to `id_`.
  bool heartbeat_is_due_ = false;
  bool leaving_ = false;
  bool is_founding_ = false;
  bool flushes_statuses_ = false;
  CoordinatorLink link_;
  StatusWriter statuses_;
  sim::Timer heartbeat_;
  sim::Timer rejoin_;
};

}  // namespace mirrorlab::mirror
