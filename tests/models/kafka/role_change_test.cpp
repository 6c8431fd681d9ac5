#include "models/kafka/role_change.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace mirrorlab::kafka {
namespace {

double mean_milliseconds(Duty duty, int partitions) {
  constexpr int draws = 2000;
  Random random(1, "broker");
  Duration total{};
  for (int draw = 0; draw < draws; ++draw) {
    std::vector<RoleChange> changes(partitions, {.duty = duty});
    schedule(changes, 10ms, random);
    for (const RoleChange& change : changes) total += change.takes;
  }
  return 1000 * to_seconds(total) / draws;
}

TEST(RoleChanges, ComeForLeadersFirstAndOtherwiseInAnyOrder) {
  Random random(1, "broker");
  std::set<int> firsts;
  std::set<int> lasts;
  for (int draw = 0; draw < 50; ++draw) {
    std::vector<RoleChange> changes{
        {0, Duty::follow}, {1, Duty::take_over}, {2, Duty::follow}, {3, Duty::keep_leading}};
    schedule(changes, 10ms, random);
    firsts.insert(changes.front().partition);
    lasts.insert(changes.back().partition);
  }
  EXPECT_EQ(firsts, (std::set{1, 3}));
  EXPECT_EQ(lasts, (std::set{0, 2}));
}

TEST(RoleChanges, TakeLongerForEachPartitionButLessSoForMany) {
  EXPECT_NEAR(mean_milliseconds(Duty::take_over, 1), 10, 0.5);
  EXPECT_NEAR(mean_milliseconds(Duty::take_over, 5), 50, 2);
  EXPECT_NEAR(mean_milliseconds(Duty::follow, 8), 10, 0.4);
  EXPECT_NEAR(mean_milliseconds(Duty::take_over, 120), 600, 10);
}

}  // namespace
}  // namespace mirrorlab::kafka
