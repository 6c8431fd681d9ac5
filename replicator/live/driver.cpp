#include "replicator/live/driver.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <numeric>

#include "base/error.hpp"
#include "replicator/core/worker.hpp"
#include "replicator/live/clock.hpp"
#include "replicator/live/task.hpp"

namespace mirrorlab::live {

// Lets one thread at a time into the core, hands its actions to the tasks, and keeps its clock.
class Driver::State {
 public:
  State(DriverConfig config, Listener listener)
      : config_(std::move(config)),
        listener_(std::move(listener)),
        core_(config_.core),
        clock_([this](const std::stop_token& stop) { keep_time(stop); }) {}

  void start(core::TaskId id, TaskPlan plan) {
    const std::scoped_lock lock(mutex_);
    ensure(!slots_.contains(id), "a task is stopped before it is started again");
    slots_[id].task = std::make_unique<Task>(config_, id, std::move(plan), links_for(id));
    assign(id);
  }

  void stop() {
    std::map<core::TaskId, Slot> ended;  // Outlives the lock, which their threads may still be waiting for.
    std::unique_lock lock(mutex_);
    for (auto& [id, slot] : slots_) {
      slot.reassign_at = Instant::max();
      slot.leaving = true;
      if (slot.assigned) revoke(id);
    }
    stopped_.wait(lock, [this] { return std::ranges::none_of(slots_, [](auto& one) { return one.second.assigned; }); });
    past_.unconfirmed = 0;
    for (const auto& [id, slot] : slots_) slot.task->add_to(past_);
    ended.swap(slots_);
  }

  Totals totals() {
    const std::scoped_lock lock(mutex_);
    Totals totals = past_;
    if (!slots_.empty()) totals.unconfirmed = 0;
    for (const auto& [id, slot] : slots_) {
      slot.task->add_to(totals);
      totals.tasks += 1;
      totals.tasks_failed += slot.failed ? 1 : 0;
    }
    return totals;
  }

 private:
  struct Slot {
    std::unique_ptr<Task> task;
    bool assigned = false;
    bool failed = false;
    bool leaving = false;
    Instant reassign_at = Instant::max();
  };

  Task::Links links_for(core::TaskId id) {
    return {.post =
                [this](const core::Event& event) {
                  const std::scoped_lock lock(mutex_);
                  handle(event);
                },
            .broke = [this, id](const std::string& error) { take_back(id, error); },
            .listener =
                [this, id](News news) {
                  news.task = id;
                  listener_(news);
                }};
  }

  void assign(core::TaskId id) {
    Slot& slot = slots_.at(id);
    slot.assigned = true;
    slot.reassign_at = Instant::max();
    slot.task->give_up_opening(false);
    core::event::Start start{std::vector<core::PartitionId>(slot.task->source_partitions())};
    std::iota(start.partitions.begin(), start.partitions.end(), 0);
    handle({id, 0, std::move(start)});
  }

  void revoke(core::TaskId id) {
    handle({id, 0, core::event::Stop{}});
    slots_.at(id).task->give_up_opening(true);
  }

  // The core knows only of failed sends. A task whose clients are beyond use is taken from it, and given back later.
  void take_back(core::TaskId id, const std::string& error) {
    const std::scoped_lock lock(mutex_);
    if (!slots_.contains(id)) return;
    Slot& slot = slots_.at(id);
    if (!slot.failed) on(slot, {id}, core::action::TaskFailed{error});
    if (config_.core.restart_after && !slot.leaving) slot.reassign_at = now() + *config_.core.restart_after;
    revoke(id);
  }

  void handle(const core::Event& event) {
    core_.handle(now(), event, actions_);
    dispatch();
    if (next_deadline() < sleeps_until_) {
      sleeps_until_ = Instant::min();
      deadline_moved_.notify_one();
    }
  }

  void dispatch() {
    for (const core::Action& action : actions_) {
      std::visit([&](const auto& what) { on(slots_.at(action.task), action, what); }, action.what);
    }
    actions_.clear();
  }

  static void on(Slot& slot, const core::Action& action, const auto& /*for_the_task*/) { slot.task->ask(action); }

  static void on(Slot& slot, const core::Action& action, const core::action::Open& /*open*/) {
    slot.failed = false;
    slot.task->ask(action);
  }
  void on(Slot& slot, const core::Action& action, const core::action::TaskFailed& failed) {
    slot.failed = true;
    ++past_.failures;
    listener_({.kind = News::Kind::task_failed, .task = action.task, .error = failed.error});
  }
  void on(Slot& slot, const core::Action& /*action*/, const core::action::TaskStopped& /*stopped*/) {
    slot.assigned = false;
    stopped_.notify_one();
  }
  void on(Slot& /*slot*/, const core::Action& action, const core::action::RecordsSkipped& skipped) {
    listener_({.kind = News::Kind::records_skipped,
               .task = action.task,
               .error = skipped.error,
               .records = skipped.span.count});
  }
  void on(Slot& /*slot*/, const core::Action& action, const core::action::CommitEnded& ended) {
    listener_({.kind = News::Kind::commit, .task = action.task, .error = ended.error, .took = ended.took});
  }

  [[nodiscard]] Instant next_deadline() const {
    Instant next = core_.next_deadline().value_or(Instant::max());
    for (const auto& [id, slot] : slots_) {
      if (!slot.assigned) next = std::min(next, slot.reassign_at);
    }
    return next;
  }

  void keep_time(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      core_.handle_deadline(now(), actions_);
      dispatch();
      for (const auto& [id, slot] : slots_) {
        if (!slot.assigned && slot.reassign_at <= now()) assign(id);
      }
      sleeps_until_ = std::min(next_deadline(), now() + 1h);
      deadline_moved_.wait_for(lock, stop, sleeps_until_ - now(), [this] { return sleeps_until_ == Instant::min(); });
    }
  }

  const DriverConfig config_;
  const Listener listener_;
  std::mutex mutex_;
  core::Worker core_;
  std::vector<core::Action> actions_;
  std::map<core::TaskId, Slot> slots_;
  Totals past_;  // Of the tasks that are gone, but for the failures, which are all here.
  Instant sleeps_until_ = Instant::min();
  std::condition_variable stopped_;
  std::condition_variable_any deadline_moved_;
  std::jthread clock_;
};

Driver::Driver(DriverConfig config, Listener listener)
    : state_(std::make_unique<State>(std::move(config), std::move(listener))) {}
Driver::~Driver() { stop(); }

void Driver::start(core::TaskId task, TaskPlan plan) { state_->start(task, std::move(plan)); }
void Driver::stop() { state_->stop(); }
Totals Driver::totals() const { return state_->totals(); }

}  // namespace mirrorlab::live
