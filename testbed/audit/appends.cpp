#include "testbed/audit/appends.hpp"

#include "base/prefetch.hpp"

namespace mirrorlab::audit {
namespace {

// Cheaper than scaled(), which rounds and saturates, and this runs several times for every commit.
Duration share_of(Duration duration, double share) {
  return Duration{static_cast<Duration::rep>(static_cast<double>(duration.count()) * share)};
}

}  // namespace

Instant Stretch::time_of(Rank rank) const {
  if (rank == ranks.first) return first;
  if (rank == ranks.end - 1) return last;
  return first + share_of(last - first, ratio(rank - ranks.first, ranks.size() - 1));
}

Interval Stretch::from(Instant time) const {
  if (first >= time) return ranks;
  if (last < time) return {ranks.end, ranks.end};
  Rank earlier = ranks.first;
  Rank later = ranks.end - 1;
  if (earlier == later) return {ranks.end, ranks.end};
  while (later - earlier > 1) {
    const Rank middle = earlier + (later - earlier) / 2;
    (time_of(middle) < time ? earlier : later) = middle;
  }
  return {later, ranks.end};
}

void Appends::add(const Stretch& stretch, Bytes record_size) {
  entries_.push_back({stretch, bytes_});
  bytes_ += stretch.ranks.size() * record_size;
}

void Appends::coarsen(Instant now, Rank waiting_from) {
  if (entries_.empty()) return;
  std::size_t kept = 0;
  for (std::size_t next = 1; next < entries_.size(); ++next) {
    const auto both = merged(entries_[kept], entries_[next]);
    const auto age = now - std::max(entries_[kept].stretch.last, both.stretch.last);
    if (both.error <= share_of(age, both.stretch.ranks.end <= waiting_from ? delivered_tolerance : waiting_tolerance)) {
      entries_[kept] = both;
    } else {
      entries_[++kept] = entries_[next];
    }
  }
  entries_.resize(kept + 1);
  room_ = std::max(least_room, 2 * entries_.size());  // So that coarsening costs a constant for each entry added.
}

void Appends::prefetch_ends() const {
  prefetch_back(entries_);
  for (auto next = last_found_; next < std::min(last_found_ + 2, entries_.size()); ++next) prefetch(entries_[next]);
}

Appends::Point Appends::at(Rank rank) const {
  const auto index = index_of(rank);
  const auto& entry = entries_[index];
  const Bytes bytes = (index + 1 < entries_.size() ? entries_[index + 1].bytes_before : bytes_) - entry.bytes_before;
  const double share = ratio(rank - entry.stretch.ranks.first, entry.stretch.ranks.size());
  return {entry.stretch.time_of(rank), entry.bytes_before + static_cast<Bytes>(share * static_cast<double>(bytes))};
}

// One straight line stands in for two, and strays from them the most where they meet.
Appends::Entry Appends::merged(const Entry& older, const Entry& newer) {
  const Rank joint = newer.stretch.ranks.first;
  const Stretch line{{older.stretch.ranks.first, newer.stretch.ranks.end}, older.stretch.first, newer.stretch.last};
  const auto error = std::max(older.error + std::chrono::abs(line.time_of(joint - 1) - older.stretch.last),
                              newer.error + std::chrono::abs(line.time_of(joint) - newer.stretch.first));
  return {line, older.bytes_before, error};
}

std::size_t Appends::index_of(Rank rank) const {
  for (auto guess = last_found_; guess < std::min(last_found_ + 2, entries_.size()); ++guess) {
    const auto& ranks = entries_[guess].stretch.ranks;
    if (ranks.first <= rank && rank < ranks.end) return last_found_ = guess;
  }
  const auto found = std::partition_point(entries_.begin(), entries_.end(),
                                          [rank](const Entry& entry) { return entry.stretch.ranks.end <= rank; });
  return last_found_ = static_cast<std::size_t>(found - entries_.begin());
}

}  // namespace mirrorlab::audit
