#include "testbed/budget/search.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "base/random.hpp"

namespace mirrorlab::budget {
namespace {

Trial failing_after(Duration time) { return {.failure = GivingUp{time, "retries"}}; }

TEST(Search, ReportsOnlyWhatEveryTakeSurvivedAndComesCloseToTheWorstEdge) {
  Random random(1, "edges");
  for (int round = 0; round < 500; ++round) {
    const Duration scale = from_seconds(std::pow(10, random.between(-2.0, 2.7)));
    const std::vector<Duration> edges{random.between(scale / 2, scale), random.between(scale / 2, scale), scale};
    const Duration noticed_after = random.between(Duration{}, scale);
    std::set<std::pair<std::size_t, Duration>> survived;
    const auto longest = find_longest(edges.size(), 10min, {}, [&](std::size_t take, Duration length) {
      if (length > edges[take]) return failing_after(edges[take] + noticed_after);
      survived.emplace(take, length);
      return Trial{};
    });
    const Duration worst = std::min(edges[0], edges[1]);
    EXPECT_LE(longest.survived, worst);
    EXPECT_GE(longest.survived, scaled(worst, 0.98) - 10ms);
    EXPECT_TRUE(longest.beyond);
    for (std::size_t take = 0; take < edges.size() && longest.survived > 0s; ++take) {
      EXPECT_TRUE(survived.contains({take, longest.survived}));
    }
  }
}

TEST(Search, StopsAtTheLimit) {
  const auto longest = find_longest(3, 77s, {}, [](std::size_t, Duration) { return Trial{}; });
  EXPECT_EQ(longest.survived, 77s);
  EXPECT_FALSE(longest.beyond);
}

TEST(Search, StaysBelowAShorterOutageThatFails) {
  const auto longest = find_longest(2, 100s, {}, [](std::size_t, Duration length) {
    return length > 30s && length < 70s ? failing_after(length) : Trial{};
  });
  EXPECT_LE(longest.survived, 30s);
  EXPECT_GE(longest.survived, 29s);
}

TEST(Search, TriesAGoalThatLiesBetweenItsSteps) {
  const auto attempt = [](std::size_t, Duration length) { return length > 119'700ms ? failing_after(120s) : Trial{}; };
  EXPECT_EQ(find_longest(2, 10min, 119'500ms, attempt).survived, 119'500ms);
  EXPECT_EQ(find_longest(2, 10min, 119'900ms, attempt).survived, 119s);
}

}  // namespace
}  // namespace mirrorlab::budget
