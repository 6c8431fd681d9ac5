#include "base/interval_set.hpp"

namespace mirrorlab {

void IntervalSet::add(Interval interval) {
  if (interval.size() <= 0) return;
  const auto low = parts_.begin() + static_cast<std::ptrdiff_t>(first_ending_after(interval.first - 1));
  auto high = low;
  for (; high != parts_.end() && high->first <= interval.end; ++high) {
    interval = {std::min(interval.first, high->first), std::max(interval.end, high->end)};
    size_ -= high->size();
  }
  size_ += interval.size();
  if (low == high) {
    parts_.insert(low, interval);
  } else {
    *low = interval;
    parts_.erase(low + 1, high);
  }
}

std::int64_t IntervalSet::overlap(Interval interval) const {
  std::int64_t count = 0;
  for_each_present(interval, [&](Interval present) { count += present.size(); });
  return count;
}

std::size_t IntervalSet::first_ending_after(std::int64_t value) const {
  if (parts_.empty() || parts_.back().end <= value) return parts_.size();
  if (parts_.back().first <= value) return parts_.size() - 1;
  const auto found =
      std::partition_point(parts_.begin(), parts_.end(), [value](const Interval& part) { return part.end <= value; });
  return static_cast<std::size_t>(found - parts_.begin());
}

}  // namespace mirrorlab
