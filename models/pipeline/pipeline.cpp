#include "models/pipeline/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "models/kafka/broker.hpp"
#include "models/kafka/cluster.hpp"
#include "models/pipeline/task.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::pipeline {
namespace {

// A mirror opens one client after another to the target before it copies. These are the round trips that were measured
// (docs/fidelity.md), less those that the model's own clients make.
constexpr int connect_start_round_trips = 59;
constexpr int replicate_start_round_trips = 11;
// What Connect allows its herder to end, beyond the time for its tasks.
constexpr Duration time_to_close_the_store = 18s;

}  // namespace

Pipeline::Pipeline(models::World& world, const mirrorlab::Pipeline& spec, kafka::Cluster& target,
                   const core::Config& core, settings::ProducerConfig producer)
    : world_(world),
      spec_(spec),
      target_(target),
      core_config_(core),
      producer_config_(std::move(producer)),
      seats_(spec.workers),
      agenda_(world.loop) {
  for (Seat& seat : seats_) seat.host = &world.add_host(spec.site, spec.host);
}

Pipeline::~Pipeline() = default;

void Pipeline::end_workers() { seats_.clear(); }

bool Pipeline::is_connect() const {
  return producer_config_.client.is_java() && std::holds_alternative<MirrorSpec>(spec_.spec);
}

int Pipeline::add_topic(std::string name) {
  topics_.push_back(std::move(name));
  return static_cast<int>(topics_.size()) - 1;
}

core::TaskId Pipeline::add_task(int sources) {
  layouts_.push_back({sources});
  statuses_.emplace_back();
  return tasks() - 1;
}

void Pipeline::add_lane(Lane lane) {
  TaskLayout& layout = layouts_[lane.task];
  if (lane.producer >= std::ssize(layout.producers)) layout.producers.resize(lane.producer + 1);
  auto& destinations = layout.producers[lane.producer];
  lane.destination = static_cast<int>(destinations.size());
  destinations.push_back({lane.target->index, lane.topic});
  layout.lanes.push_back(static_cast<int>(lanes_.size()));
  lanes_.push_back(lane);
}

void Pipeline::start(sim::Callback on_failure) {
  on_failure_ = std::move(on_failure);
  for (int worker = 0; worker < spec_.workers; ++worker) launch(worker);
}

Duration Pipeline::start_up_time(int worker) const {
  // A native process is up in milliseconds. A JVM is not.
  const Duration process = producer_config_.client.is_java() ? spec_.costs.worker_start : Duration{};
  if (!std::holds_alternative<MirrorSpec>(spec_.spec)) return process;
  const Duration round_trip = world_.network.route(host(worker), target_.broker(0).host()).rtt();
  return process + (is_connect() ? connect_start_round_trips : replicate_start_round_trips) * round_trip;
}

void Pipeline::relaunch(int worker) {
  seats_[worker].is_up_at = world_.now() + start_up_time(worker);
  agenda_.at(seats_[worker].is_up_at, [this, worker] { launch(worker); });
}

void Pipeline::launch(int worker) {
  Seat& seat = seats_[worker];
  if (seat.process || seat.kept_down > 0 || world_.now() < seat.is_up_at) return;
  seat.process = std::make_unique<Worker>(*this, worker, *seat.host, seat.lives++);
  on_worker_started(*seat.process);
}

void Pipeline::exit(int worker, bool cleanly) {
  Seat& seat = seats_[worker];
  if (!seat.process) return;
  on_worker_ended(*seat.process, cleanly);
  seat.process.reset();
  seat.unreported.clear();
  seat.stopping = false;
  relaunch(worker);
}

void Pipeline::crash(int worker) {
  ++seats_[worker].kept_down;
  exit(worker, false);
}

void Pipeline::shut_down(int worker) {
  Seat& seat = seats_[worker];
  ++seat.kept_down;
  if (!seat.process || std::exchange(seat.stopping, true)) return;
  if (seat.process->assigned().empty()) return finish_shutdown(*seat.process);
  on_worker_stopping(*seat.process);
  seat.process->stop_all_tasks();
}

// Connect leaves its group, and then waits for the commits that are under way.
void Pipeline::finish_shutdown(Worker& worker) {
  if (!core_config_.outlives_cancellation) return exit(worker.index(), true);
  on_worker_ended(worker, true);
  worker.await_commits(time_to_close_the_store, [this, index = worker.index()] { exit(index, false); });
}

void Pipeline::restart(int worker) {
  --seats_[worker].kept_down;
  relaunch(worker);
}

void Pipeline::task_started(core::TaskId task, const Worker& worker) {
  TaskStatus& status = statuses_[task];
  if (status.worker) {
    ++stats_.restarts;
    world_.journal.sample("task_restarted", worker.name(), [&] {
      return fmt::format("{} starts again from its last commit, {} behind", task_name(task),
                         counted(uncommitted(task), "record"));
    });
  }
  status = {worker.index()};
}

void Pipeline::task_failed(core::TaskId task, const Worker& worker, const std::string& error, Budget spent) {
  mark_failed(task, worker, true);
  const auto failure = count_failure({world_.now(), task_name(task), error, spent}, 1);
  if (!is_connect()) return report_failure(worker, *failure);
  // It stays RUNNING while it waits for its outstanding records and makes its last commit.
  world_.journal.record("send_failed", worker.name(), fmt::format("{} failed to send record: {}", failure->who, error));
  seats_[worker.index()].unreported[task] = failure;
}

// Connect only logs the failure of a task that it is stopping.
void Pipeline::task_stopping(core::TaskId task, const Worker& worker) {
  if (!core_config_.outlives_cancellation) return;
  const auto withdrawn = seats_[worker.index()].unreported.extract(task);
  if (!withdrawn) return;
  mark_failed(task, worker, false);
  --stats_.failures;
  failures_.erase(withdrawn.mapped());
  stats_.first_failure = failures_.empty() ? std::nullopt : std::optional(failures_.front());
}

void Pipeline::task_closing(core::TaskId task, const Worker& worker) {
  if (const auto failure = seats_[worker.index()].unreported.extract(task)) report_failure(worker, *failure.mapped());
}

// A worker that was expelled may still run a task that another has taken over.
void Pipeline::mark_failed(core::TaskId task, const Worker& worker, bool failed) {
  if (statuses_[task].worker == worker.index()) statuses_[task].failed = failed;
}

Pipeline::Failures::iterator Pipeline::count_failure(const Failure& failure, int tasks) {
  stats_.failures += tasks;
  if (!stats_.first_failure) stats_.first_failure = failure;
  return failures_.insert(failures_.end(), failure);
}

void Pipeline::report_failure(const Worker& worker, const Failure& failure) {
  world_.journal.record(failure.spent == Budget::heap ? "out_of_memory" : "task_failed", worker.name(),
                        fmt::format("{} FAILED: {}", failure.who, failure.error));
  if (!stats_.first_failure_reported_at) stats_.first_failure_reported_at = world_.now();
  on_failure_();
}

void Pipeline::task_stopped(core::TaskId task, Worker& worker) {
  on_task_stopped(task, worker);
  if (seats_[worker.index()].stopping && worker.assigned().empty()) finish_shutdown(worker);
}

void Pipeline::out_of_memory(Worker& worker) {
  int ended = 0;
  for (const core::TaskId task : worker.assigned()) {
    ended += statuses_[task].failed ? 0 : 1;
    mark_failed(task, worker, true);
  }
  const auto limit = format_bytes(static_cast<double>(worker.heap().limit()));
  const auto error = producer_config_.client.is_java()
                         ? fmt::format("java.lang.OutOfMemoryError: Java heap space ({})", limit)
                         : fmt::format("Out of memory: Killed process ({})", limit);
  const int index = worker.index();
  const Failure failure{world_.now(), fmt::format("Worker {}", index + 1), error, Budget::heap};
  count_failure(failure, std::max(ended, 1));
  report_failure(worker, failure);
  crash(index);
  on_out_of_memory(index);
  if (core_config_.restart_after)
    agenda_.after(std::max<Duration>(*core_config_.restart_after, 1s), [this, index] { restart(index); });
}

Bytes Pipeline::largest_heap() const {
  Bytes largest = 0;
  for (const Seat& seat : seats_) largest = std::max(largest, seat.process ? seat.process->heap().live() : 0);
  return largest;
}

const Task* Pipeline::running(core::TaskId task) const {
  const auto worker = statuses_[task].worker;
  const Worker* process = worker ? seats_[*worker].process.get() : nullptr;
  const Task* instance = process != nullptr ? process->task(task) : nullptr;
  return instance != nullptr && instance->running() ? instance : nullptr;
}

Count Pipeline::backlog(core::TaskId task) const {
  const Task* instance = running(task);
  return instance != nullptr ? instance->before_producers() + instance->in_producers() : uncommitted(task);
}

void Pipeline::for_each_holdup(core::TaskId task, const std::function<void(Holdup, Count)>& visit) const {
  const Task* instance = running(task);
  if (const Count waiting = backlog(task); waiting > 0)
    visit(instance != nullptr ? instance->holdup() : Holdup{Cause::failure, Stage::task}, waiting);
  if (instance != nullptr)
    instance->for_each_under_way([&](Cause cause, Count records) { visit({cause, Stage::produce}, records); });
}

bool Pipeline::has_work() const {
  for (core::TaskId task = 0; task < tasks(); ++task) {
    if (backlog(task) > 0) return true;
  }
  bool any = false;
  for_each_outstanding([&](int /*lane*/, const Origin& /*origin*/) { any = true; });
  return any;
}

void Pipeline::for_each_outstanding(const std::function<void(int lane, const Origin&)>& visit) const {
  for (core::TaskId task = 0; task < tasks(); ++task) {
    const VisitPiece visit_piece = [&](const kafka::Piece& piece) {
      visit(lane_of(task, piece), piece.records.origin);
    };
    if (running(task) == nullptr) for_each_uncommitted(task, visit_piece);
    for (const Seat& seat : seats_) {
      if (const Task* instance = seat.process ? seat.process->task(task) : nullptr)
        instance->for_each_held(visit_piece);
    }
  }
  // With acks below all, a record can be acknowledged and not yet committed.
  for (int lane = 0; lane < std::ssize(lanes_); ++lane) {
    const kafka::Partition& target = *lanes_[lane].target;
    for (const kafka::Piece& piece : target.log->pieces(target.committed, target.log->end()))
      visit(lane, piece.records.origin);
  }
}

}  // namespace mirrorlab::pipeline
