#pragma once

#include <algorithm>
#include <vector>

#include "base/interval_set.hpp"

namespace mirrorlab {

// A number for each integer from 0, kept as the steps at which it changes. All are 0 at first.
class StepMap {
 public:
  struct Step {
    std::int64_t first = 0;
    std::int64_t value = 0;
  };

  // Calls `visit(part, value)` for each level part of `interval`, in ascending order.
  template <typename Visit>
  void for_each(Interval interval, const Visit& visit) const {
    for (auto at = index_of(interval.first); interval.size() > 0; ++at) {
      const auto end = at + 1 < steps_.size() ? std::min(interval.end, steps_[at + 1].first) : interval.end;
      visit(Interval{interval.first, end}, steps_[at].value);
      interval.first = end;
    }
  }

  // The same, and each part takes the value that `change` returns.
  template <typename Change>
  void update(Interval interval, const Change& change) {
    if (interval.size() <= 0) return;
    const auto first = cut_at(interval.first);
    const auto end = cut_at(interval.end);
    for (auto at = first; at < end; ++at) {
      steps_[at].value = change(Interval{steps_[at].first, steps_[at + 1].first}, steps_[at].value);
    }
    const auto from = steps_.begin() + static_cast<std::ptrdiff_t>(std::max<std::size_t>(first, 1) - 1);
    const auto to = steps_.begin() + static_cast<std::ptrdiff_t>(end + 1);
    steps_.erase(std::unique(from, to, [](Step one, Step other) { return one.value == other.value; }), to);
  }

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

 private:
  [[nodiscard]] std::size_t index_of(std::int64_t integer) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(steps_, integer, {}, &Step::first) - steps_.begin()) - 1;
  }

  std::size_t cut_at(std::int64_t integer) {
    const auto at = index_of(integer);
    if (steps_[at].first == integer) return at;
    steps_.insert(steps_.begin() + static_cast<std::ptrdiff_t>(at + 1), Step{integer, steps_[at].value});
    return at + 1;
  }

  std::vector<Step> steps_{Step{}};
};

}  // namespace mirrorlab
