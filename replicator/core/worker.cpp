#include "replicator/core/worker.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "replicator/core/committer.hpp"
#include "replicator/core/task.hpp"

namespace mirrorlab::core {
namespace {

// A task that fails as soon as it opens would otherwise restart as fast as the machine allows.
constexpr Duration least_between_restarts = 1ms;

}  // namespace

// Starts, restarts and forgets tasks, and wakes them and the committer.
class Worker::State {
 public:
  explicit State(const Config& config) : config_(config), committer_(config.commit_interval) {}

  void handle(Instant now, const Event& event, std::vector<Action>& actions) {
    if (const auto* answer = std::get_if<event::Committed>(&event.what)) {
      called_at_ = now;
      committer_.answered(answer->commit);
    }
    if (event.task == heartbeat_task) {
      end_heartbeat_commit(now, event);
    } else if (const auto* request = std::get_if<event::Start>(&event.what)) {
      start(slot_of(event.task), *request, now, actions);
    } else if (std::holds_alternative<event::Stop>(event.what)) {
      stop(slot_of(event.task), event, now, actions);
    } else if (const auto found = slots_.find(event.task); found != slots_.end()) {
      auto& slot = found->second;
      if (!slot.task || slot.generation != event.generation) return;
      slot.task->handle(slot.turn(now, actions), event);
      settle(slot, now, actions);
    }
  }

  void handle_deadline(Instant now, std::vector<Action>& actions) {
    while (!wakes_.empty() && wakes_.begin()->first <= now) {
      auto& slot = slots_.at(wakes_.begin()->second);
      if (slot.task) {
        slot.task->handle_deadline(slot.turn(now, actions));
      } else {
        restart(slot, now, actions);
      }
      settle(slot, now, actions);
    }
    while (const auto due = committer_.take_due(now)) {
      if (*due == heartbeat_task) {
        begin_heartbeat_commit(now, actions);
        continue;
      }
      auto& slot = slots_.at(*due);
      slot.task->commit(slot.turn(now, actions));
      settle(slot, now, actions);
    }
    called_at_ = now;
  }

  [[nodiscard]] std::optional<Instant> next_deadline() const {
    const auto next = std::min(wakes_.empty() ? Instant::max() : wakes_.begin()->first, committer_.deadline());
    if (next == Instant::max()) return std::nullopt;
    return std::max(next, called_at_);  // A commit that waited for the thread is overdue.
  }

 private:
  // A task through all its generations.
  struct Slot {
    TaskId id = 0;
    bool assigned = false;  // From Start to TaskStopped, also while it lies failed.
    std::vector<PartitionId> partitions;
    std::optional<event::Start> start_when_stopped;
    Generation generation = 0;
    std::unique_ptr<Task> task;
    bool commits = false;  // Whether the committer is to keep serving it.
    Instant wake = Instant::max();
    Instant next_restart = Instant::min();  // At the earliest.

    [[nodiscard]] Turn turn(Instant now, std::vector<Action>& actions) const { return {now, id, generation, actions}; }
  };

  Slot& slot_of(TaskId id) {
    auto& slot = slots_[id];
    slot.id = id;
    return slot;
  }

  void start(Slot& slot, event::Start request, Instant now, std::vector<Action>& actions) {
    if (slot.task && slot.task->stopping()) {
      slot.start_when_stopped = std::move(request);
      return;
    }
    ensure(!slot.task, "a task is stopped, or has failed and closed, before it is started again");
    slot.partitions = std::move(request.partitions);
    open(slot, now, request.head_start, actions);
  }

  void stop(Slot& slot, const Event& event, Instant now, std::vector<Action>& actions) {
    slot.start_when_stopped.reset();
    if (slot.task) {
      slot.task->handle(slot.turn(now, actions), event);
      settle(slot, now, actions);
    } else {
      report_stopped(slot, now, actions);
    }
  }

  void open(Slot& slot, Instant now, Duration head_start, std::vector<Action>& actions) {
    slot.assigned = true;
    slot.generation = ++generations_;
    slot.task = std::make_unique<Task>(config_, slot.partitions, slot.turn(now, actions));
    slot.commits = true;
    committer_.schedule(now, slot.id, head_start);
    if (config_.heartbeat_task_lead && !std::exchange(heartbeat_task_runs_, true))
      committer_.schedule(now, heartbeat_task, head_start + *config_.heartbeat_task_lead);
  }

  // It is taken to run for as long as the worker has any other task.
  void begin_heartbeat_commit(Instant now, std::vector<Action>& actions) {
    heartbeat_task_runs_ = std::ranges::any_of(slots_, [](const auto& entry) { return entry.second.assigned; });
    if (!heartbeat_task_runs_) return committer_.release();
    Turn{now, heartbeat_task, 0, actions}.emit(action::Commit{++heartbeat_commits_, {}});
  }

  void end_heartbeat_commit(Instant now, const Event& event) {
    const auto* answer = std::get_if<event::Committed>(&event.what);
    if (answer == nullptr || answer->commit != heartbeat_commits_ || !committer_.serves(heartbeat_task)) return;
    committer_.release();
    committer_.schedule(now, heartbeat_task);
  }

  void restart(Slot& slot, Instant now, std::vector<Action>& actions) {
    slot.next_restart = now + least_between_restarts;
    open(slot, now, {}, actions);
  }

  // Follows up whatever a task has just done.
  void settle(Slot& slot, Instant now, std::vector<Action>& actions) {
    called_at_ = now;
    if (slot.commits && !slot.task->wants_commits()) {
      slot.commits = false;
      committer_.unschedule(slot.id);
    }
    if (committer_.serves(slot.id) && !slot.task->holds_committer()) {
      committer_.release();
      if (const auto write = slot.task->orphaned_write()) committer_.stay_with(*write);
      if (slot.commits) committer_.schedule(now, slot.id);
    }
    if (slot.task->closed()) {
      retire(slot, now, actions);
    } else {
      set_wake(slot, slot.task->deadline());
    }
  }

  void retire(Slot& slot, Instant now, std::vector<Action>& actions) {
    const auto task = std::move(slot.task);
    set_wake(slot, Instant::max());
    if (task->stopping()) {
      report_stopped(slot, now, actions);
      if (auto next = std::exchange(slot.start_when_stopped, std::nullopt)) start(slot, std::move(*next), now, actions);
    } else if (config_.restart_after) {
      const auto restart_at = std::max(*task->failed_at() + *config_.restart_after, slot.next_restart);
      if (restart_at <= now) {
        restart(slot, now, actions);
      } else {
        set_wake(slot, restart_at);
      }
    }
  }

  void report_stopped(Slot& slot, Instant now, std::vector<Action>& actions) {
    slot.assigned = false;
    set_wake(slot, Instant::max());
    slot.turn(now, actions).emit(action::TaskStopped{});
  }

  void set_wake(Slot& slot, Instant wake) {
    if (wake == slot.wake) return;
    wakes_.erase({slot.wake, slot.id});
    slot.wake = wake;
    if (wake != Instant::max()) wakes_.emplace(wake, slot.id);
  }

  Config config_;
  Committer committer_;
  std::map<TaskId, Slot> slots_;
  std::set<std::pair<Instant, TaskId>> wakes_;
  Generation generations_ = 0;
  bool heartbeat_task_runs_ = false;
  std::int64_t heartbeat_commits_ = 0;  // Below the numbers of any generation.
  Instant called_at_ = Instant::min();
};

Worker::Worker(const Config& config) : state_(std::make_unique<State>(config)) {}
Worker::Worker(Worker&& other) noexcept = default;
Worker& Worker::operator=(Worker&& other) noexcept = default;
Worker::~Worker() = default;

void Worker::handle(Instant now, const Event& event, std::vector<Action>& actions) {
  state_->handle(now, event, actions);
}

void Worker::handle_deadline(Instant now, std::vector<Action>& actions) { state_->handle_deadline(now, actions); }

std::optional<Instant> Worker::next_deadline() const { return state_->next_deadline(); }

}  // namespace mirrorlab::core
