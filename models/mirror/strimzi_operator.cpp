#include "models/mirror/strimzi_operator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::mirror {
namespace {

// The kubelet's CrashLoopBackOff.
constexpr Duration first_pod_backoff = 10s;
constexpr Duration longest_pod_backoff = 5min;
constexpr Duration pod_is_stable_after = 10min;

}  // namespace

StrimziOperator::StrimziOperator(pipeline::Pipeline& pipeline, const std::optional<settings::AutoRestart>& auto_restart)
    : pipeline_(pipeline),

      round_(pipeline.world().loop, [this] { reconcile(); }),
      agenda_(pipeline.world().loop) {
  if (!auto_restart) return;
  most_restarts_ = auto_restart->most_restarts.value_or(most_restarts_);
  auto random = pipeline.world().random.fork(pipeline.spec().name + " operator");
  round_.set_after(random.between(Duration{}, settings::AutoRestart::period));
}

void StrimziOperator::worker_started(pipeline::Worker& worker) {
  Pod& pod = pods_[worker.index()];
  pod.process = &worker;
  pod.started_at = pipeline_.world().now();
}

void StrimziOperator::worker_ended(const pipeline::Worker& worker) { pods_[worker.index()].process = nullptr; }

void StrimziOperator::worker_ran_out_of_heap(int worker) {
  Pod& pod = pods_[worker];
  if (pipeline_.world().now() - pod.started_at >= pod_is_stable_after) pod.backoff = {};
  pod.backoff = std::clamp(2 * pod.backoff, first_pod_backoff, longest_pod_backoff);
  agenda_.after(pod.backoff, [this, worker] { pipeline_.restart(worker); });
}

void StrimziOperator::reconcile() {
  round_.set_after(settings::AutoRestart::period);
  std::vector<std::pair<pipeline::Worker*, core::TaskId>> failed;
  for (const auto& [index, pod] : pods_) {
    if (pod.process == nullptr || pod.process->host().gate.closed()) continue;
    for (const core::TaskId task : pod.process->assigned()) {
      const auto& status = pipeline_.status(task);
      if (status.failed && status.worker == index && pod.process->task(task) == nullptr)
        failed.emplace_back(pod.process, task);
    }
  }
  const Duration waited = pipeline_.world().now() - restarted_at_;
  const Duration backoff = settings::AutoRestart::backoff(restarts_);
  if (failed.empty()) {
    if (waited > backoff) restarts_ = 0;
    return;
  }
  if (restarts_ > 0 && (waited < backoff || restarts_ >= most_restarts_)) return;
  ++restarts_;
  restarted_at_ = pipeline_.world().now();
  pipeline_.world().journal.record("auto_restart", pipeline_.spec().name,
                                   fmt::format("Auto restarting connector: restart {}, of {}", restarts_,
                                               counted(std::ssize(failed), "failed task")));
  for (const auto& [worker, task] : failed) worker->start_task(task);
}

}  // namespace mirrorlab::mirror
