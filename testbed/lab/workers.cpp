#include "testbed/lab/workers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "testbed/lab/worker_commands.hpp"

namespace mirrorlab::lab {

Workers::Workers(const Bench& bench, const std::deque<LiveCluster>& clusters, int pipeline, int tasks)
    : bench_(bench),
      spec_(bench.scenario.pipelines[pipeline]),
      is_mirror_maker_(bench.options.replicator == Replicator::java && std::holds_alternative<MirrorSpec>(spec_.spec)),
      seats_(spec_.workers),
      tasks_(tasks),
      // Worker 1 is to lead the group; and without the internal REST server, only the leader can hand out tasks.
      followers_wait_(is_mirror_maker_) {
  for (int worker = 0; worker < spec_.workers; ++worker) {
    members_.emplace_back(
        bench, fmt::format("{}/{}", spec_.name, worker + 1), spec_.site,
        [&bench, &clusters, pipeline, worker] { return worker_command(bench, clusters, pipeline, worker); });
    if (followers_wait_ && worker > 0) members_.back().keep_down();
  }
}

const core::Config& Workers::core_config() const {
  const auto* mirror = std::get_if<MirrorSpec>(&spec_.spec);
  return mirror != nullptr ? mirror->config.core : std::get<CdcSpec>(spec_.spec).core;
}

void Workers::poll() {
  for (int worker = 0; worker < spec_.workers; ++worker) {
    const Member::News news = members_[worker].poll();
    WorkerLog& log = seats_[worker].log;
    for (const Sign& sign : log.read(news.lines)) take(worker, sign);
    if (logged_consumer_.empty()) logged_consumer_ = log.consumer();
    if (logged_producer_.empty()) logged_producer_ = log.producer();
    if (news.ended) on_ended(worker, news.died);
  }
  if (followers_wait_ && any_task_started()) {
    followers_wait_ = false;
    std::for_each(members_.begin() + 1, members_.end(), std::mem_fn(&Member::release));
  }
  if (!bench_.journal.running()) return;
  measure_cpu();
  if (bench_.journal.now() > Instant{bench_.scenario.duration}) return;
  for (Task& task : tasks_) task.failed_when_loads_ended = task.failed;
}

void Workers::take(int worker, const Sign& sign) {
  using enum Sign::Kind;
  if (bench_.journal.started() && !bench_.journal.running()) return;
  if (sign.task >= std::ssize(tasks_)) {
    throw RunError(
        fmt::format("'{}' runs more tasks than the {} that its settings should give", spec_.name, tasks_.size()));
  }
  Task& task = tasks_[sign.task];
  const std::string& where = members_[worker].name();
  const std::string who = fmt::format("Task {}", sign.task);
  if (sign.kind == task_started || sign.kind == task_stopped || sign.kind == rebalanced) {
    seats_[worker].joined = true;
    last_move_ = std::chrono::steady_clock::now();
  }
  switch (sign.kind) {
    case task_started:
      if (task.worker && bench_.journal.running()) ++stats_.restarts;
      task = {worker, true, false, task.failed_when_loads_ended};
      return bench_.journal.record("task_started", where, who + " runs");
    case task_stopped:
      if (task.worker == worker) task.running = task.failed = false;
      return;
    case task_failed: task = {worker, false, true, task.failed_when_loads_ended}; return fail(worker, who, sign.error);
    case retried: stats_.batches_retried += sign.count; return;
    case skipped: stats_.records_skipped += sign.count; return;
    case commit_failed:
      ++stats_.commit_failures;
      bench_.journal.record("commit_failed", where, fmt::format("{}: {}", who, sign.error));
      [[fallthrough]];
    case committed: stats_.commit_duration_max = std::max(stats_.commit_duration_max.value_or(0s), sign.took); return;
    case coordinator_lost: return bench_.journal.record("coordinator_lost", where, sign.error);
    case rebalanced: return;
  }
}

void Workers::fail(int worker, std::string who, const std::string& error) {
  ++stats_.failures;
  bench_.journal.record("task_failed", members_[worker].name(), fmt::format("{} FAILED: {}", who, error));
  if (!stats_.first_failure) stats_.first_failure = {bench_.journal.now(), std::move(who), error, budget_in(error)};
}

void Workers::on_ended(int worker, const std::optional<std::string>& last_words) {
  if (last_words && !bench_.journal.started())
    throw RunError(fmt::format("worker {} did not start: {}", members_[worker].name(), *last_words));
  seats_[worker] = {.cpu_a_second_ago = seats_[worker].cpu_a_second_ago};
  if (!bench_.journal.running()) return;
  // `replicate` exits once all its tasks have failed, which is no further failure.
  const auto is_own = [worker](const Task& task) { return task.worker == worker; };
  const bool gave_up = std::ranges::any_of(tasks_, is_own) &&
                       std::ranges::all_of(tasks_, [&](const Task& task) { return !is_own(task) || task.failed; });
  if (last_words && !gave_up) fail(worker, fmt::format("Worker {}", worker + 1), *last_words);
  for (Task& task : tasks_) {
    if (task.worker == worker) task = {worker, false, last_words.has_value(), task.failed_when_loads_ended};
  }
}

void Workers::measure_cpu() {
  const Duration since = bench_.journal.now() - cpu_measured_at_;
  if (since < 1s) return;
  for (int worker = 0; worker < spec_.workers; ++worker) {
    const Duration used = members_[worker].usage().cpu;
    const Duration fresh = used - std::exchange(seats_[worker].cpu_a_second_ago, used);
    if (cpu_measured_at_ >= Instant{})
      stats_.cpu_peak = std::max(stats_.cpu_peak, to_seconds(fresh) / to_seconds(since) / spec_.host.cores);
  }
  cpu_measured_at_ += since;
}

bool Workers::any_task_started() const {
  return std::ranges::any_of(tasks_, [](const Task& task) { return task.worker.has_value(); });
}

// A group hands tasks over in two rounds, of which the second waits for its members' next heartbeats.
bool Workers::is_calm() const {
  if (!is_mirror_maker_ || spec_.workers == 1) return true;
  return std::chrono::steady_clock::now() - last_move_ >
         std::get<MirrorSpec>(spec_.spec).config.group.heartbeat_interval + 1s;
}

bool Workers::has_settled(int worker) const {
  const bool may_have_no_task = !is_mirror_maker_ && worker >= std::ssize(tasks_);
  const auto is_placed = [](const Task& task) { return task.running || task.failed; };
  return members_[worker].is_up() && (seats_[worker].joined || may_have_no_task) && is_calm() &&
         std::ranges::all_of(tasks_, is_placed);
}

bool Workers::are_ready() const {
  for (int worker = 0; worker < spec_.workers; ++worker) {
    if (!has_settled(worker)) return false;
  }
  return true;
}

bool Workers::are_at_rest() const {
  return std::ranges::none_of(tasks_, [&](const Task& task) {
    return !task.running && !task.failed && members_[task.worker.value_or(0)].is_meant_to_be_up();
  });
}

bool Workers::is_down_for_good(int index) const {
  const Task& task = tasks_[index];
  if (task.failed && !core_config().restart_after) return true;
  if (is_mirror_maker_) return std::ranges::none_of(members_, &Member::is_meant_to_be_up);
  return !members_[task.worker.value_or(0)].is_meant_to_be_up();
}

}  // namespace mirrorlab::lab
