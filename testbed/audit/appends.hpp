#pragma once

#include <algorithm>
#include <vector>

#include "testbed/audit/ranks.hpp"

namespace mirrorlab::audit {

// Records that were appended at even steps of time.
struct Stretch {
  Interval ranks;
  Instant first;
  Instant last;

  [[nodiscard]] Instant time_of(Rank rank) const;
  [[nodiscard]] Stretch part(Interval within) const { return {within, time_of(within.first), time_of(within.end - 1)}; }
  // Those that were appended at or after `time`.
  [[nodiscard]] Interval from(Instant time) const;
};

// When each record of a source was appended. The past is coarsened, so that memory grows with the logarithm of time.
class Appends {
 public:
  // The most that a time can be off, as a share of the record's age.
  static constexpr double waiting_tolerance = 0.005;
  static constexpr double delivered_tolerance = 0.05;

  struct Point {
    Instant appended;
    Bytes bytes_before = 0;
  };

  void add(const Stretch& stretch, Bytes record_size);

  [[nodiscard]] bool crowded() const { return entries_.size() >= room_; }
  // Every record below `waiting_from` has been delivered everywhere; only a truncation can raise it again.
  void coarsen(Instant now, Rank waiting_from);

  // Where the next addition and the next search will be.
  void prefetch_ends() const;

  [[nodiscard]] Point at(Rank rank) const;
  template <typename Visit>
  void for_each_stretch(Interval ranks, const Visit& visit) const {
    while (ranks.size() > 0) {
      const auto& stretch = entries_[index_of(ranks.first)].stretch;
      const auto end = std::min(ranks.end, stretch.ranks.end);
      visit(stretch.part({ranks.first, end}));
      ranks.first = end;
    }
  }

  [[nodiscard]] Bytes bytes() const { return bytes_; }
  [[nodiscard]] std::size_t entries() const { return entries_.size(); }

 private:
  static constexpr std::size_t least_room = 32;

  struct Entry {
    Stretch stretch;
    Bytes bytes_before = 0;
    Duration error{};  // No record's time is off by more.
  };

  static Entry merged(const Entry& older, const Entry& newer);
  [[nodiscard]] std::size_t index_of(Rank rank) const;

  std::vector<Entry> entries_;
  std::size_t room_ = least_room;
  Bytes bytes_ = 0;
  mutable std::size_t last_found_ = 0;  // Readers move forward, so the next search ends here or just after.
};

}  // namespace mirrorlab::audit
