#include "models/kafka/role_change.hpp"

#include <algorithm>
#include <cmath>

namespace mirrorlab::kafka {
namespace {

// In takeovers. docs/fidelity.md has the measurement, which does not go beyond a few partitions.
constexpr double most_work_timed = 10;
double mean_work(Chore chore) {
  switch (chore) {
    case Chore::take_over: return 1;
    case Chore::keep_leading: return 0.2;
    case Chore::follow: return 0.1;
    case Chore::retire: return 0.4;
  }
  return 0;
}

// A gamma distribution with shape 2 and mean 1.
double luck(Random& random) {
  const double first = 1 - random.uniform();
  return -std::log(first * (1 - random.uniform())) / 2;
}

}  // namespace

void schedule_turns(std::vector<Turn>& turns, Duration takeover, Random& random) {
  // Kafka goes through a hash map.
  for (int left = static_cast<int>(turns.size()); left > 1; --left)
    std::swap(turns[left - 1], turns[random.below(left)]);
  std::ranges::stable_partition(turns, &Turn::as_leader);
  double work = 0;
  for (const Turn& turn : turns) work += mean_work(turn.chore);
  const double share = most_work_timed / std::max(work, most_work_timed);
  for (Turn& turn : turns) turn.takes = scaled(takeover, share * mean_work(turn.chore) * luck(random));
}

}  // namespace mirrorlab::kafka
