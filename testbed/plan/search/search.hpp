#pragma once

#include "testbed/plan/search/placement.hpp"
#include "testbed/plan/search/space.hpp"
#include "testbed/plan/search/trials.hpp"

namespace mirrorlab::plan {

struct Found {
  bool feasible = false;
  Choice choice;                    // If it is not, the one that came closest.
  std::uint64_t seed = 0;           // The first, or one on which it fails.
  Choice strongest;                 // By the estimate.
  bool exhaustive = false;          // Every cheaper choice was simulated, or is far too weak by the estimate.
  Moves moves;                      // With which it fails.
  std::vector<Verdict> sacrificed;  // What another choice misses, which has none of this one's shortfalls.
  std::vector<Verdict> shortfalls;
  bool lengthened = false;  // By one of the moves.
};

// The cheapest choice that meets the goal on every seed.
Found search(Space& space, Trials& trials, const Goal& goal, const std::vector<std::uint64_t>& seeds,
             std::size_t most_listed);

}  // namespace mirrorlab::plan
