#include "models/spark/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/java_hash.hpp"
#include "models/kafka/partition.hpp"

namespace mirrorlab::spark {
namespace {

// A task waits for its executor, and then as long again for that executor's host.
constexpr int locality_levels = 2;
// From this release on, a launch restarts that wait only if no slot is being turned down.
constexpr Version strict_locality_timer{3, 1};

// PreferConsistent: by TopicPartition.hashCode().
std::size_t consistent_place(const kafka::Partition& partition, std::size_t executors) {
  const auto hash = static_cast<std::int32_t>(31U * (31U + static_cast<std::uint32_t>(partition.number)) +
                                              java_hash(partition.topic->name));
  const auto count = static_cast<std::int64_t>(executors);
  return static_cast<std::size_t>((hash % count + count) % count);
}

}  // namespace

Scheduler::Scheduler(Context& context, Hooks hooks)
    : context_(context), hooks_(std::move(hooks)), timer_(context.world.loop, [this] { advance(); }) {}

void Scheduler::submit(Batch& batch) {
  const SparkJob& job = context_.job;
  if (job.cache != SparkJob::Cache::none)
    batch.cached.assign(job.shuffles() ? job.parallelism() : batch.splits.size(), {});
  waiting_.insert(waiting_.end(), job.outputs, std::make_shared<Shared>(Shared{batch, job.outputs}));
  timer_.set_now();
}

void Scheduler::advance() {
  collect_attempts();
  turn_jobs_over();
  hooks_.slots_free();
  for (Job& job : jobs_) {
    job.ready > context_.now() ? timer_.set_by(job.ready) : offer_slots(job);
  }
}

void Scheduler::collect_attempts() {
  running_.remove_if([this](const Running& running) {
    const Attempt& attempt = *running.attempt;
    if (!attempt.has_ended()) return false;
    const auto& error = attempt.error();
    error ? retry(attempt, *running.stage, *error) : running.stage->finish(attempt.task().index);
    return true;
  });
}

void Scheduler::retry(const Attempt& attempt, Stage& stage, const Attempt::Error& error) {
  const Attempt::Task& task = attempt.task();
  const auto name = [&] {
    return fmt::format("task {} of the batch at {}", task.index, format_seconds(to_seconds(task.batch->record.time)));
  };
  ++context_.spark.task_failures;
  context_.world.journal.sample("task_lost", context_.name_of(attempt.executor().id().index),
                                [&] { return fmt::format("Lost {}: {}", name(), error.text); });
  if (error.counts && stage.count_failure(task.index) >= context_.config.task_failures) {
    return context_.abort(error.kind, fmt::format("Job aborted due to stage failure: {} failed {}: {}", name(),
                                                  counted(context_.config.task_failures, "time"), error.text));
  }
  stage.queue(task.index, preferred_by(task));
}

void Scheduler::turn_jobs_over() {
  for (auto job = jobs_.begin(); job != jobs_.end();) {
    if (!job->last.is_done()) {
      ++job;
      continue;
    }
    const auto shared = job->shared;
    job = jobs_.erase(job);
    if (--shared->unfinished_jobs > 0) continue;
    // A task that was run again for a lost shuffle file is of no use now.
    running_.remove_if([&](const Running& running) { return running.attempt->task().batch == &shared->batch; });
    hooks_.completed(shared->batch);
  }
  for (; !waiting_.empty() && std::ssize(jobs_) < context_.config.concurrent_jobs; waiting_.pop_front())
    start(jobs_.emplace_back(Job{waiting_.front()}));
}

void Scheduler::start(Job& job) {
  BatchRecord& record = job.shared->batch.record;
  record.started = std::min(record.started, context_.now());
  job.ready = context_.now() + context_.job.costs.job;
  requeue(job);
}

// After executors have changed, waiting tasks have new preferences, and shuffle files may be gone.
void Scheduler::requeue(Job& job) {
  Batch& batch = job.shared->batch;
  Stage& first = job.shared->before_shuffle;
  for (Stage* stage : {&first, &job.last}) {
    for (const int task : stage->recall()) stage->queue(task, preferred_by({&batch, task, stage == &first}));
  }
  for (int task = 0; task < first.tasks(); ++task) {
    if (first.state(task) != Stage::State::done || context_.find(batch.splits[task].shuffled_by) != nullptr) continue;
    first.queue(task, preferred_by({&batch, task, true}));
    first.local_since = context_.now();
  }
}

Stage& Scheduler::current_stage(Job& job) {
  Batch& batch = job.shared->batch;
  const auto opened = [&](Stage& stage, int tasks, bool before_shuffle) -> Stage& {
    if (stage.is_open()) return stage;
    stage.open(tasks, context_.now());
    for (int task = 0; task < tasks; ++task) stage.queue(task, preferred_by({&batch, task, before_shuffle}));
    return stage;
  };
  const int splits = static_cast<int>(batch.splits.size());
  if (!context_.job.shuffles()) return opened(job.last, splits, false);
  Stage& first = opened(job.shared->before_shuffle, splits, true);
  return first.is_done() ? opened(job.last, context_.job.parallelism(), false) : first;
}

void Scheduler::offer_slots(Job& job) {
  Stage& stage = current_stage(job);
  if (job.last.is_done()) return timer_.set_now();
  // One task for each executor in turn, so that a small stage is spread out.
  const auto deal = [&](const auto& take) {
    bool any = false;
    for (bool launched = true; launched && stage.waiting() > 0; any = any || launched) {
      launched = false;
      for (const int index : live_) {
        Executor& executor = *context_.executors[index];
        const std::optional<int> task = executor.free_slots() > 0 ? take(index) : std::nullopt;
        if (task) launch(job, stage, *task, executor);
        launched = launched || task;
      }
    }
    return any;
  };
  const bool launched = deal([&](int executor) { return stage.take_local(executor); });
  const bool turned_down = stage.waiting() > 0 && has_free_slot();
  if (launched && (!turned_down || context_.config.version < strict_locality_timer)) stage.local_since = context_.now();
  if (!turned_down) return;
  const Instant gives_up = stage.local_since + locality_levels * context_.config.locality_wait;
  if (context_.now() >= gives_up) {
    deal([&](int /*executor*/) { return stage.take_any(); });
    return;
  }
  job.shared->batch.record.waited_for_locality = true;
  timer_.set_by(gives_up);
}

void Scheduler::launch(Job& job, Stage& stage, int task, Executor& executor) {
  const Attempt::Task what{&job.shared->batch, task, &stage != &job.last};
  running_.push_back({std::make_unique<Attempt>(context_, executor, what, [this] { timer_.set_now(); }), &stage});
}

std::vector<int> Scheduler::preferred_by(const Attempt::Task& task) const {
  const auto holders = [this](const BlockRef& block) {
    std::vector<int> found;
    for (const int index : block.holders) {
      const Executor* executor = context_.executors[index].get();
      if (executor != nullptr && context_.holder_of(block, executor) == executor) found.push_back(index);
    }
    return found;
  };
  const Batch& batch = *task.batch;
  if (!task.before_shuffle && !batch.cached.empty()) {
    if (const auto& block = batch.cached[task.index]; block && context_.holder_of(*block) != nullptr)
      return holders(*block);
  }
  if (live_.empty() || (context_.job.shuffles() && !task.before_shuffle)) return {};
  const Split& split = batch.splits[task.index];
  if (split.block) return holders(*split.block);
  return {live_[consistent_place(*context_.lanes[split.lane].partition, live_.size())]};
}

bool Scheduler::has_free_slot() const {
  return std::ranges::any_of(live_, [this](int index) { return context_.executors[index]->free_slots() > 0; });
}

void Scheduler::end_tasks_of(const Executor& executor, const Attempt::Error& error) {
  for (const Running& running : running_) {
    if (&running.attempt->executor() == &executor) {
      running.attempt->fail(error);
    } else if (running.attempt->awaits(executor.id().index)) {
      running.attempt->fail({error.kind, "FetchFailedException: the executor that held its input is gone", false});
    }
  }
  collect_attempts();
}

void Scheduler::on_executors_changed() {
  live_.clear();
  for (int index = 0; index < std::ssize(context_.executors); ++index) {
    if (context_.executors[index] && context_.job.slots_of(index) > 0) live_.push_back(index);
  }
  for (Job& job : jobs_) requeue(job);
  timer_.set_now();
}

void Scheduler::abandon() {
  for (const Running& running : running_) running.attempt->fail({SparkFailure::none, {}, false});
  running_.clear();
}

int Scheduler::waiting_batches() const { return static_cast<int>(waiting_.size()) / context_.job.outputs; }

void Scheduler::for_each_held(const std::function<void(const kafka::Piece&)>& visit) const {
  for (const Running& running : running_) std::ranges::for_each(running.attempt->held(), visit);
}

Cause Scheduler::holdup() const {
  if (jobs_.empty()) return Cause::none;
  if (live_.empty()) return Cause::failure;
  const bool task_waits = std::ranges::any_of(
      jobs_, [](const Job& job) { return job.last.waiting() > 0 || job.shared->before_shuffle.waiting() > 0; });
  const Cause own = running_.empty() ? Cause::task_thread : running_.front().attempt->holdup();
  return own == Cause::task_thread && (task_waits || !has_free_slot()) ? Cause::slots : own;
}

}  // namespace mirrorlab::spark
