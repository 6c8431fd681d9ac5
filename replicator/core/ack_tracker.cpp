#include "replicator/core/ack_tracker.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace mirrorlab::core {

AckTracker::AckTracker(const std::vector<PartitionId>& partitions) {
  for (const auto partition : partitions) {
    ensure(indexes_.emplace(partition, progress_.size()).second, "a task is given each partition once");
    progress_.push_back({.partition = partition});
  }
}

void AckTracker::offered(const Span& span) {
  ensure(span.count > 0 && span.count <= span.last - span.first + 1, "a span's records fit its offsets");
  progress_[index_of(span.partition)].outstanding.add(span);
  outstanding_ += span.count;
}

void AckTracker::taken(PartitionId partition, Offset last) { progress_[index_of(partition)].taken = last + 1; }

void AckTracker::withdrawn(const Span& rest) {
  const auto index = index_of(rest.partition);
  const auto old_frontier = progress_[index].outstanding.frontier();
  progress_[index].outstanding.withdraw(rest);
  note_removal(index, old_frontier, rest.count);
}

void AckTracker::acknowledged(const Span& span) {
  const auto index = index_of(span.partition);
  const auto old_frontier = progress_[index].outstanding.frontier();
  progress_[index].outstanding.remove(span);
  note_removal(index, old_frontier, span.count);
}

void AckTracker::collect_acknowledged() {
  for (const auto index : advanced_) {
    progress_[index].collected = progress_[index].acknowledged;
    progress_[index].acknowledged.reset();
  }
  advanced_.clear();
}

void AckTracker::collect_taken() {
  awaited_partitions_ = 0;
  for (auto& progress : progress_) {
    progress.collected = progress.taken;
    progress.awaited = !reached_collected(progress);
    if (progress.awaited) ++awaited_partitions_;
  }
}

Count AckTracker::awaited_records() const {
  Count count = 0;
  for (const auto& progress : progress_) {
    if (progress.awaited) count += progress.outstanding.count_below(*progress.collected);
  }
  return count;
}

std::vector<Position> AckTracker::unstored() const {
  std::vector<Position> positions;
  for (const auto& progress : progress_) {
    if (progress.collected != progress.stored) positions.push_back({progress.partition, *progress.collected});
  }
  return positions;
}

void AckTracker::stored(const std::vector<Position>& positions) {
  for (const auto& position : positions) progress_[index_of(position.partition)].stored = position.next;
}

Count AckTracker::lag(const std::vector<Position>& ends) const {
  Count lag = 0;
  for (const auto& end : ends) {
    const auto& progress = progress_[index_of(end.partition)];
    if (progress.taken) lag += std::max<Count>(0, end.next - progress.outstanding.frontier());
  }
  return lag;
}

std::size_t AckTracker::index_of(PartitionId partition) const {
  // Drivers mostly number a task's partitions from 0.
  const auto place = static_cast<std::size_t>(partition);
  if (place < progress_.size() && progress_[place].partition == partition) return place;
  const auto found = indexes_.find(partition);
  ensure(found != indexes_.end(), "a task hears only of its own partitions");
  return found->second;
}

void AckTracker::note_removal(std::size_t index, Offset old_frontier, Count count) {
  auto& progress = progress_[index];
  outstanding_ -= count;
  // Commit up to the oldest unacknowledged record, not the newest acknowledged one: a retried batch can be confirmed
  // after a later one, and a crash between the two would skip its records for good.
  if (const auto frontier = progress.outstanding.frontier(); frontier != old_frontier) {
    if (!progress.acknowledged) advanced_.push_back(index);
    progress.acknowledged = frontier;
  }
  if (progress.awaited && reached_collected(progress)) {
    progress.awaited = false;
    --awaited_partitions_;
  }
}

bool AckTracker::reached_collected(const Progress& progress) {
  return !progress.collected || progress.outstanding.empty() || progress.outstanding.frontier() >= *progress.collected;
}

}  // namespace mirrorlab::core
