#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/units.hpp"
#include "replicator/core/port.hpp"

namespace mirrorlab::mirror {

using MemberId = int;
using Tasks = std::set<core::TaskId>;
using Shares = std::map<MemberId, Tasks>;

// What a rebalance decides. A member stops what it has beyond its share, and then joins again.
struct Deal {
  Shares shares;
  std::optional<Instant> rejoin_at;  // When the lost tasks have waited long enough.
  bool leader_is_new = false;
  int newly_waiting = 0;  // Lost tasks whose wait begins now.
};

// Connect's incremental rebalancing. Every worker has one, and the leader's is asked.
class Assignor {
 public:
  Assignor(int tasks, Duration rebalance_delay) : tasks_(tasks), rebalance_delay_(rebalance_delay) {}

  // `claims` is what each member says that it runs. `last_generation` is the last that the leader took part in.
  Deal deal(Instant now, const Shares& claims, int generation, int last_generation);

 private:
  [[nodiscard]] bool must_wait(Instant now, const Shares& claims) const;

  int tasks_;
  Duration rebalance_delay_;
  int generation_ = -1;  // The last that it dealt, which the next two describe.
  Tasks dealt_;
  std::set<MemberId> members_;
  std::optional<Instant> waits_until_;
};

}  // namespace mirrorlab::mirror
