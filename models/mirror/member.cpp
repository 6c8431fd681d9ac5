#include "models/mirror/member.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "models/clients/backoff.hpp"
#include "models/pipeline/pipeline.hpp"

namespace mirrorlab::mirror {
namespace {

bool has_just_started(pipeline::Worker& worker) {
  return worker.host().now() > Instant{} || std::get<MirrorSpec>(worker.pipeline().spec().spec).just_started;
}

}  // namespace

using Kind = Coordinator::Answer::Kind;

Member::Member(pipeline::Worker& worker, Coordinator& coordinator, const settings::MirrorConfig& config, int tasks)
    : worker_(worker),
      coordinator_(coordinator),
      config_(config.group),
      assignor_(tasks, config_.rebalance_delay),
      id_(coordinator.new_id()),
      link_(worker.place_own("group"), config, coordinator.partition().index, has_just_started(worker),
            {[this] { speak(); }, [this] { give_up_tasks(); }}),
      statuses_(worker, config, [this] { speak(); }),
      heartbeat_(worker.host().gate,
                 [this] {
                   heartbeat_is_due_ = true;
                   speak();
                 }),
      rejoin_(worker.host().gate, [this] { rejoin(); }) {
  statuses_.write();
}

void Member::join_at_once() {
  is_founding_ = true;
  step_ = Step::joining;
  hear(coordinator_.join(application()));
  const Duration interval = std::max<Duration>(config_.heartbeat_interval, clients::shortest_wait);
  Random random = worker_.pipeline().world().random.fork(worker_.name() + " heartbeat");
  heartbeat_.set_after(has_just_started(worker_) ? interval - worker_.head_start() % interval
                                                 : random.between(Duration{}, interval));
}

void Member::say_goodbye() {
  sim::Host* host = coordinator_.host();
  if (host != nullptr && link_.why_lost().empty() &&
      !worker_.pipeline().world().network.route(worker_.host(), *host).silent())
    coordinator_.leave(id_);
}

Deal Member::lead(const Shares& claims, int generation) {
  return assignor_.deal(worker_.host().now(), claims, generation, generation_);
}

void Member::on_dealt() {
  const bool at_once = std::exchange(is_founding_, false) && worker_.host().now() == Instant{};
  at_once ? hear(coordinator_.heartbeat(id_)) : heartbeat_.set_now();
}

Coordinator::Application Member::application() { return {id_, !has_id_, worker_.name(), weak_from_this(), tasks_}; }

// It joins only once the tasks that it had to give up have stopped and it has said so, and heartbeats meanwhile.
void Member::speak() {
  flushes_statuses_ = flushes_statuses_ && !statuses_.is_flushed();
  const bool joins = step_ == Step::must_join && !leaving_ && worker_.assigned() == tasks_ && !flushes_statuses_;
  if (!link_.can_ask() || !(joins || (heartbeat_is_due_ && has_id_))) return;
  if (joins) step_ = Step::joining;
  heartbeat_is_due_ = false;
  heartbeat_.set_after(std::max(config_.heartbeat_interval, clients::shortest_wait));

  // A request can arrive after the process that sent it has gone.
  const auto answer = std::make_shared<Coordinator::Answer>();
  const auto serve = [answer, joins, &coordinator = coordinator_, application = application()] {
    *answer = joins ? coordinator.join(application) : coordinator.heartbeat(application.id);
  };
  link_.ask(serve, [this, answer](bool answered) {
    if (answered) return hear(*answer);
    heartbeat_is_due_ = true;
    if (step_ == Step::joining) step_ = Step::must_join;
  });
}

void Member::hear(const Coordinator::Answer& answer) {
  has_id_ = answer.kind != Kind::unknown_member;
  switch (answer.kind) {
    case Kind::joining: return;
    case Kind::fine:
      if (step_ == Step::joining) take_share(answer);
      return;
    case Kind::unknown_member:
      // It keeps its tasks, although another worker may have them by now.
      id_ = coordinator_.new_id();
      [[fallthrough]];
    case Kind::rejoin: step_ = Step::must_join;
  }
}

void Member::take_share(const Coordinator::Answer& answer) {
  generation_ = answer.generation;
  rejoin_.set(answer.rejoin_at.value_or(never));
  step_ = Step::working;
  if (leaving_) return;
  const Tasks before = std::exchange(tasks_, answer.share);
  for (const core::TaskId task : before) {
    if (tasks_.contains(task)) continue;
    worker_.stop_task(task);
    step_ = Step::must_join;
  }
  for (const core::TaskId task : tasks_) {
    if (!before.contains(task)) worker_.start_task(task);
  }
}

// Connect looks for its coordinator without a time limit while it joins, so only a working member gives up.
void Member::give_up_tasks() {
  if (step_ != Step::working || leaving_) return;
  step_ = Step::must_join;
  if (tasks_.empty()) return;
  worker_.pipeline().world().journal.record(
      "coordinator_lost", worker_.name(),
      fmt::format("Broker coordinator was unreachable for {}. Revoking previous assignment of {} ({})",
                  format_duration(config_.heartbeat_interval), counted(std::ssize(tasks_), "task"), link_.why_lost()));
  tasks_.clear();
  statuses_.write();
  flushes_statuses_ = true;
  worker_.stop_all_tasks();
}

void Member::rejoin() {
  if (step_ == Step::working) step_ = Step::must_join;
  speak();
}

}  // namespace mirrorlab::mirror
