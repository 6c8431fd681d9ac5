#include "models/pipeline/worker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "models/kafka/broker.hpp"
#include "models/kafka/cluster.hpp"
#include "models/pipeline/pipeline.hpp"
#include "models/pipeline/task.hpp"

namespace mirrorlab::pipeline {

// Carries out one of the core's actions.
struct Worker::Performer {
  Worker& worker;
  core::TaskId id;
  core::Generation generation;

  [[nodiscard]] Task& task() const { return *worker.tasks_.at(id); }
  [[nodiscard]] Pipeline& pipeline() const { return worker.pipeline_; }
  [[nodiscard]] models::Journal& journal() const { return pipeline().world().journal; }

  void operator()(const core::action::Open& /*open*/) const {
    worker.tasks_[id] = std::make_unique<Task>(worker, id, generation);
    pipeline().task_started(id, worker);
    const auto open = [*this] {
      const Task* current = worker.task(id);
      if (current != nullptr && current->generation() == generation) task().open();
    };
    worker.store_->catch_up([*this, open] { worker.agenda_.after(worker.draw_phase(), open); });
  }
  void operator()(const core::action::Poll& poll) const { task().poll(poll.timeout); }
  void operator()(const core::action::Send& /*send*/) const { task().send(); }
  void operator()(const core::action::ReadEndOffsets& /*read*/) const { task().read_end_offsets(); }
  void operator()(const core::action::Close& close) const {
    pipeline().task_closing(id, worker);
    task().close(close.timeout);
  }

  void operator()(const core::action::Commit& commit) const { worker.commits_.make(id, generation, commit); }
  void operator()(const core::action::CommitEnded& ended) const { worker.commits_.count(id, ended); }

  void operator()(const core::action::TaskFailed& failed) const {
    const bool was_stopping = task().is_ending();
    task().begin_ending();
    pipeline().task_failed(id, worker, failed.error, task().first_spent());
    if (was_stopping) pipeline().task_stopping(id, worker);
  }
  void operator()(const core::action::TaskStopped& /*stopped*/) const {
    // Whoever hears of it may end this process, so not from within the core's turn.
    worker.agenda_.after({}, [*this] {
      worker.assigned_.erase(id);
      pipeline().task_stopped(id, worker);
    });
  }
  void operator()(const core::action::RecordsSkipped& skipped) const {
    PipelineStats& stats = pipeline().stats();
    stats.records_skipped += skipped.span.count;
    if (task().is_closing()) stats.records_aborted += skipped.span.count;
    if (!stats.first_skip)
      stats.first_skip = {worker.host_.now(), pipeline().task_name(id), skipped.error, task().first_spent()};
    journal().sample("records_skipped", worker.name(), [&] {
      return fmt::format("{} dropped {} (errors.tolerance=all): {}", pipeline().task_name(id),
                         counted(skipped.span.count, "record"), skipped.error);
    });
  }
  void operator()(const core::action::LagMeasured& measured) const { pipeline().lag_measured(id, measured.records); }
  void operator()(const core::action::LagMeasurementTimedOut& /*timed_out*/) const {
    journal().sample("lag_measurement_timed_out", worker.name(), [&] {
      return pipeline().task_name(id) +
             " copied nothing for replication.records.lag.end.offset.timeout.ms: TimeoutException: Failed to get "
             "offsets by times";
    });
  }
};

namespace {

Bytes memory_limit(const Pipeline& pipeline) {
  const HostSpec& host = pipeline.spec().host;
  return pipeline.producer_config().client.is_java() ? host.heap : host.memory;
}

Duration draw_head_start(const Pipeline& pipeline, const std::string& worker) {
  const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec().spec);
  if (mirror == nullptr) return {};
  return pipeline.world().random.fork(worker + " head start").between(Duration{}, mirror->head_start);
}

// Which worker has the heartbeat task is left to the seed. Its lead is as measured.
core::Config draw_core_config(const Pipeline& pipeline, int worker) {
  core::Config config = pipeline.core_config();
  const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec().spec);
  if (mirror == nullptr || !mirror->config.emits_heartbeats || !config.oversleeps_write) return config;
  Random random = pipeline.world().random.fork(pipeline.spec().name + " heartbeat task");
  if (random.below(pipeline.spec().workers) == worker) config.heartbeat_task_lead = random.between(Duration{}, 500ms);
  return config;
}

}  // namespace

Worker::Worker(Pipeline& pipeline, int index, sim::Host& host, int life)
    : pipeline_(pipeline),
      index_(index),
      host_(host),
      life_(life),
      random_(pipeline.world().random.fork(fmt::format("{} life {}", name(), life))),
      head_start_(draw_head_start(pipeline, name())),
      core_(draw_core_config(pipeline, index)),
      heap_(host, memory_limit(pipeline), pipeline.producer_config().client.is_java(), pipeline.spec().costs,
            pipeline.stats(), [this] { pipeline_.out_of_memory(*this); }),
      deadline_timer_(host.gate,
                      [this] {
                        core_.handle_deadline(host_.now(), actions_);
                        dispatch();
                      }),
      agenda_(host.gate),
      commits_(*this, random_.fork("commits")) {
  store_ = pipeline.make_store(*this);
}

Worker::~Worker() = default;

std::string Worker::name() const { return fmt::format("{}/{}", pipeline_.spec().name, index_ + 1); }

clients::Placement Worker::place(const kafka::Cluster& cluster, const std::string& role) {
  const auto stream = fmt::format("{} life {} {} {}", name(), life_, role, clients_made_[role]++);
  return {pipeline_.world(), host_, pipeline_.spec().host, cluster.addresses(), stream, pipeline_.spec().name};
}

// Connect makes these before it joins its group, so they are some seconds older than its first tasks.
clients::Placement Worker::place_own(const std::string& role) {
  clients::Placement placement = place(pipeline_.target(), role);
  const auto* mirror = std::get_if<MirrorSpec>(&pipeline_.spec().spec);
  if (mirror != nullptr && mirror->just_started && host_.now() == Instant{} && mirror->config.producer.client.is_java())
    placement.age = head_start_ + random_.fork(role).between(4500ms, 7s);
  return placement;
}

// Requests then follow each other a round trip apart. Without this, a fault would catch every seed at the same point of
// one.
Duration Worker::draw_phase() {
  sim::Host& broker = pipeline_.target().broker(0).host();
  return random_.between(Duration{}, pipeline_.world().network.route(host_, broker).rtt());
}

const Task* Worker::task(core::TaskId task) const {
  const auto found = tasks_.find(task);
  return found == tasks_.end() ? nullptr : found->second.get();
}

void Worker::start_task(core::TaskId task) {
  assigned_.insert(task);
  core::event::Start start{.head_start = host_.now() == Instant{} ? head_start_ : Duration{}};
  for (int partition = 0; partition < pipeline_.layout(task).sources; ++partition)
    start.partitions.push_back(partition);
  post({task, 0, std::move(start)});
}

void Worker::stop_task(core::TaskId task) {
  if (const auto found = tasks_.find(task); found != tasks_.end()) found->second->begin_ending();
  pipeline_.task_stopping(task, *this);
  post({task, 0, core::event::Stop{}});
}

void Worker::stop_all_tasks() {
  for (const core::TaskId task : assigned_) stop_task(task);
}

void Worker::task_closed(core::TaskId task) {
  const auto generation = tasks_.at(task)->generation();
  tasks_.erase(task);
  post({task, generation, core::event::Closed{}});
}

void Worker::post(core::Event event) {
  events_.push_back(std::move(event));
  dispatch();
}

// Actions cause events, and events actions. Each waits its turn, so the core is never entered twice.
void Worker::dispatch() {
  if (std::exchange(dispatching_, true)) return;
  for (std::size_t next = 0;; ++next) {
    for (const core::Action& action : actions_)
      std::visit(Performer{*this, action.task, action.generation}, action.what);
    actions_.clear();
    if (next == events_.size()) break;
    core_.handle(host_.now(), events_[next], actions_);
  }
  events_.clear();
  dispatching_ = false;
  deadline_timer_.set_by(core_.next_deadline().value_or(never));
}

}  // namespace mirrorlab::pipeline
