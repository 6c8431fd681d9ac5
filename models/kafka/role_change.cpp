#include "models/kafka/role_change.hpp"

#include <algorithm>
#include <cmath>

namespace mirrorlab::kafka {
namespace {

// Work is counted in takeovers. Past this much, its time grows with its square root. docs/fidelity.md has the
// measurements.
constexpr double most_at_full_cost = 30;

double mean_work(Duty duty) { return duty == Duty::take_over ? 1 : 1.0 / 8; }

// A gamma distribution with shape 2 and mean 1.
double luck(Random& random) {
  const double first = 1 - random.uniform();
  return -std::log(first * (1 - random.uniform())) / 2;
}

}  // namespace

void schedule(std::vector<RoleChange>& changes, Duration takeover, Random& random) {
  // Kafka goes through a hash map.
  for (int left = static_cast<int>(changes.size()); left > 1; --left)
    std::swap(changes[left - 1], changes[random.below(left)]);
  std::ranges::stable_partition(changes, &RoleChange::as_leader);
  double work = 0;
  for (const RoleChange& change : changes) work += mean_work(change.duty);
  const double share = std::sqrt(most_at_full_cost / std::max(work, most_at_full_cost));
  for (RoleChange& change : changes) change.takes = scaled(takeover, share * mean_work(change.duty) * luck(random));
}

}  // namespace mirrorlab::kafka
