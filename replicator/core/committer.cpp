#include "replicator/core/committer.hpp"

#include <algorithm>

namespace mirrorlab::core {

// With no delay at all, commits that have nothing to write would follow each other without time passing.
Committer::Committer(Duration interval) : interval_(std::max<Duration>(interval, 1ms)) {}

void Committer::schedule(Instant now, TaskId task, Duration head_start) {
  due_.emplace(now + interval_ - head_start % interval_, task);
}

void Committer::unschedule(TaskId task) {
  std::erase_if(due_, [task](const auto& entry) { return entry.second == task; });
}

std::optional<TaskId> Committer::take_due(Instant now) {
  if (deadline() > now) return std::nullopt;
  serving_ = due_.begin()->second;
  due_.erase(due_.begin());
  return serving_;
}

}  // namespace mirrorlab::core
