#include "testbed/engine/turns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"

namespace mirrorlab::engine {
namespace {

constexpr Count partitions_a_tick = 500;
constexpr Duration longest_round = 100ms;
// Whoever asks for a finer tick than the default wants detail more than speed.
constexpr Duration finest_tick = 10ms;
// A busy partition does not wait for its turn, so its writes stay small and its rate is never capped.
constexpr Bytes most_bytes_held = 64 * KiB;

}  // namespace

Turns::Turns(const Load& load, int brokers, int ticks_a_round)
    : ticks_a_round_(ticks_a_round), most_held_(most_bytes_held / std::max<Bytes>(load.record_size, 1)) {
  if (ticks_a_round == 1) return;
  // Leaders go round the brokers, so each broker gets a part of each turn.
  for (const LoadShare& share : load.shares)
    turns_.push_back((share.topic + share.partition / brokers) % ticks_a_round);
  held_.resize(turns_.size());
  released_.resize(turns_.size());
}

const std::vector<Count>& Turns::release(const std::vector<Count>& arrived, bool last) {
  if (ticks_a_round_ == 1) return arrived;
  for (std::size_t share = 0; share < arrived.size(); ++share) {
    held_[share] += arrived[share];
    const bool due = turns_[share] == turn_ || held_[share] >= most_held_ || last;
    released_[share] = due ? std::exchange(held_[share], 0) : 0;
  }
  turn_ = (turn_ + 1) % ticks_a_round_;
  return released_;
}

int ticks_a_round(const Scenario& scenario, int cluster) {
  if (scenario.tick < finest_tick) return 1;
  std::vector<std::pair<int, int>> written;
  for (const Load& load : scenario.loads) {
    if (load.pipeline || load.cluster != cluster) continue;
    for (const LoadShare& share : load.shares) {
      if (share.share > 0) written.emplace_back(share.topic, share.partition);
    }
  }
  std::ranges::sort(written);
  const Count partitions = std::ranges::unique(written).begin() - written.begin();
  return static_cast<int>(std::max<Count>(1, std::min(partitions / partitions_a_tick, longest_round / scenario.tick)));
}

std::string warning_of_turns(const std::string& cluster, Duration round) {
  return fmt::format(
      "{} has so many partitions that, for speed, each is written only every {} unless it is busy; a pipeline then "
      "fills fewer, larger batches, and may look cheaper and quicker than it is; a tick below {} turns this off",
      cluster, format_duration(round), format_duration(finest_tick));
}

}  // namespace mirrorlab::engine
