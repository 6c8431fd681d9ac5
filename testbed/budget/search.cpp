#include "testbed/budget/search.hpp"

#include <algorithm>
#include <map>

namespace mirrorlab::budget {
namespace {

constexpr Duration finest_step = 10ms;

// Lengths have three significant digits, so that what is printed is what was tried.
Duration unit_at(Duration length) {
  Duration unit = finest_step;
  while (length >= 1000 * unit) unit *= 10;
  return unit;
}

Duration rounded(Duration length) { return std::max(length, Duration{}) / unit_at(length) * unit_at(length); }

Duration tolerance_at(Duration length) { return std::max(finest_step, length / 200); }

class Search {
 public:
  Search(std::size_t takes, const Attempt& attempt) : takes_(takes), attempt_(attempt) {}

  Longest run(Duration limit, std::optional<Duration> mark) {
    Duration best = settle(limit);
    if (mark && best < *mark && *mark < shortest_failure_ && all_survive(*mark)) best = *mark;
    result_.survived = best;
    for (const auto& [key, trial] : trials_) {
      if (!trial.failure && key.second <= best) result_.survivals.push_back(trial);
    }
    return result_;
  }

 private:
  const Trial& trial(std::size_t take, Duration length) {
    auto found = trials_.find({take, length});
    if (found == trials_.end()) found = trials_.emplace(std::pair(take, length), attempt_(take, length)).first;
    if (found->second.failure && length < shortest_failure_) {
      shortest_failure_ = length;
      result_.beyond = found->second.failure;
      result_.decided_by = take;
    }
    return found->second;
  }

  bool survives(std::size_t take, Duration length) { return length == Duration{} || !trial(take, length).failure; }

  bool all_survive(Duration length) {
    for (std::size_t take = 0; take < takes_; ++take) {
      if (!survives(take, length)) return false;
    }
    return true;
  }

  // Survival need not be monotonic, so each take must pass at the final length, and at a shorter one of its own.
  Duration settle(Duration best) {
    for (std::size_t take = 0, passed = 0; passed < takes_; take = (take + 1) % takes_) {
      if (!survives(take, best)) {
        best = descend(take, best);
        passed = 0;
      }
      if (++passed < takes_) continue;
      for (std::size_t other = 0; other < takes_ && passed > 0; ++other) {
        const Duration shorter = rounded(best / (2 + 7 * static_cast<int>(other)));
        if (survives(other, shorter)) continue;
        best = descend(other, shorter);
        passed = 0;
      }
    }
    return best;
  }

  // The edge is usually just before the moment of failure, so this steps down from there, ever further, then bisects.
  Duration descend(std::size_t take, Duration failed) {
    const Duration gave_up = trial(take, failed).failure.value_or(GivingUp{}).after;
    Duration high = std::clamp(gave_up, std::min(finest_step, failed), failed);
    Duration step = tolerance_at(high);
    Duration low = rounded(high - step);
    for (; !survives(take, low); low = rounded(high - step)) {
      high = low;
      step *= 4;
    }
    while (high - low > tolerance_at(high)) {
      const Duration middle = std::max(rounded((low + high) / 2), low + unit_at(low));
      if (middle >= high) break;
      (survives(take, middle) ? low : high) = middle;
    }
    return low;
  }

  std::size_t takes_;
  const Attempt& attempt_;
  std::map<std::pair<std::size_t, Duration>, Trial> trials_;
  Duration shortest_failure_ = forever;
  Longest result_;
};

}  // namespace

Longest find_longest(std::size_t takes, Duration limit, std::optional<Duration> mark, const Attempt& attempt) {
  return Search(takes, attempt).run(limit, mark);
}

}  // namespace mirrorlab::budget
