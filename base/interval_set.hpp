#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace mirrorlab {

// The integers from `first` up to, but not including, `end`.
struct Interval {
  std::int64_t first = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - first; }
  bool operator==(const Interval&) const = default;
};

// A set of integers, as merged intervals. Work at its high end takes constant time.
class IntervalSet {
 public:
  void add(Interval interval);

  // Both call `visit` with each such part of `interval`, in ascending order. It must not change the set.
  template <typename Visit>
  void for_each_present(Interval interval, const Visit& visit) const {
    if (interval.size() <= 0) return;
    for (auto at = first_ending_after(interval.first); at < parts_.size() && parts_[at].first < interval.end; ++at) {
      visit(Interval{std::max(parts_[at].first, interval.first), std::min(parts_[at].end, interval.end)});
    }
  }
  template <typename Visit>
  void for_each_missing(Interval interval, const Visit& visit) const {
    auto next = interval.first;
    for_each_present(interval, [&](Interval present) {
      if (next < present.first) visit(Interval{next, present.first});
      next = present.end;
    });
    if (next < interval.end) visit(Interval{next, interval.end});
  }

  [[nodiscard]] std::int64_t overlap(Interval interval) const;
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] const std::vector<Interval>& parts() const { return parts_; }

 private:
  [[nodiscard]] std::size_t first_ending_after(std::int64_t value) const;

  std::vector<Interval> parts_;  // Ascending, and none touches the next.
  std::int64_t size_ = 0;
};

}  // namespace mirrorlab
