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
    core::event::Start start{std::vector<core::PartitionId>(plan.source_partitions)};
    std::iota(start.partitions.begin(), start.partitions.end(), 0);
    slots_[id].task = std::make_unique<Task>(config_, id, std::move(plan), links_for(id));
    handle({id, 0, std::move(start)});
  }

  void stop() {
    std::map<core::TaskId, Slot> ended;  // Outlives the lock, which their threads may still be waiting for.
    std::unique_lock lock(mutex_);
    for (auto& [id, slot] : slots_) {
      handle({id, 0, core::event::Stop{}});
      slot.task->give_up_opening();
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
    bool assigned = true;
    bool failed = false;
  };

  Task::Links links_for(core::TaskId id) {
    return {.post =
                [this](const core::Event& event) {
                  const std::scoped_lock lock(mutex_);
                  handle(event);
                },
            .listener =
                [this, id](News news) {
                  news.task = id;
                  listener_(news);
                }};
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

  [[nodiscard]] Instant next_deadline() const { return core_.next_deadline().value_or(Instant::max()); }

  void keep_time(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
      core_.handle_deadline(now(), actions_);
      dispatch();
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
