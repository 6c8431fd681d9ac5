// Runs whose figures could pass for healthy, and must not.
#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(KeepsUp, IsFalseWhenALateFaultTiltsTheLastQuarter) {
  const Result result = mirror({fault("link_cut", "wan", 50, 55)});
  EXPECT_GT(number(result, "dr.lag_growth"), 1);
  EXPECT_EQ(metric(result, "dr.keeps_up"), Value(false));
  EXPECT_THAT(explanation(result), HasSubstr("a fault made the lag grow in the last quarter"));
}

TEST(KeepsUp, DoesNotSayThatALagWhichFallsGrows) {
  // Retention eats the backlog of a task that is down for good.
  const Result result = mirror({"traffic.steps=[{at: 30 s, rate: 0}]", fault("worker_crash", "dr/1", 5, 900),
                                "drain=0s", "primary.topics.orders.config={retention.ms: 35000, segment.ms: 1000}",
                                "primary.config.log.retention.check.interval.ms=1000"});
  EXPECT_LT(number(result, "dr.lag_growth"), 1);
  EXPECT_THAT(explanation(result), testing::AllOf(HasSubstr("does not keep up"), Not(HasSubstr("lag grows by"))));
}

TEST(Recovery, IsNotClaimedForABacklogStuckOnADeadSource) {
  const Result result = mirror({"primary.topics.orders.replication_factor=1", "traffic.backlog=200MB", "drain=60s",
                                "faults.dead={kind: broker_crash, where: primary/1, at: 10 s}"});
  EXPECT_EQ(metric(result, "dr.recovery_time"), Value());
  EXPECT_THAT(number(result, "primary.unwritten"), between(4998, 5002));
  EXPECT_THAT(explanation(result), HasSubstr("never caught up"));
}

TEST(Duplicates, AreNotBlamedOnACleanRestart) {
  const Result result = mirror({fault("follower_stall", "backup/2", 10, 70), fault("worker_stop", "dr/1", 3, 4),
                                "dr.producer.request.timeout.ms=5000", "dr.worker.offset.flush.interval.ms=600000"});
  EXPECT_GT(number(result, "dr.duplicated"), 0);
  EXPECT_EQ(number(result, "dr.restarts"), 1);
  EXPECT_THAT(explanation(result), Not(HasSubstr("past the last commit")));
}

TEST(Duplicates, OfAWriteCaughtByACrashShowOverSeeds) {
  int runs_with_duplicates = 0;
  for (int seed = 1; seed <= 40; ++seed) {
    const Result result = writer({"seed=" + std::to_string(seed), "duration=3s", "sites.east.rtt=2ms",
                                  "app.producer.enable.idempotence=false", fault("broker_crash", "store/1", 2, 20)});
    runs_with_duplicates += number(result, "app.duplicated") > 0 ? 1 : 0;
  }
  // A write is on the followers but unanswered for 2 ms of each 10 ms tick.
  EXPECT_THAT(runs_with_duplicates, between(2, 18));
}

TEST(Duplicates, AreWarnedOfWhereOnlyChanceHasSparedARun) {
  const auto warned = testing::Contains(HasSubstr("dr has no duplicates, but resent"));
  const Overrides stop{"duration=20s", fault("broker_stop", "backup/1", 5, 30)};
  EXPECT_THAT(mirror(stop).warnings, warned);
  EXPECT_THAT(mirror({"duration=20s"}).warnings, Not(warned));
  EXPECT_THAT(mirror(stop + Overrides{"dr.producer.enable.idempotence=true"}).warnings, Not(warned));
  EXPECT_THAT(mirror(stop + Overrides{fault("worker_crash", "dr/1", 10, 11)}).warnings, Not(warned));
}

TEST(Timeouts, OfACutLinkAreNotBlamedOnIdleConnections) {
  const Result result =
      mirror({"dr.site=east", "wan.rtt=30ms", "wan.idle_timeout=5min", fault("link_cut", "wan", 5, 21)});
  EXPECT_THAT(explanation(result), Not(HasSubstr("silently drops")));
}

TEST(Replicate, LeavesADeadWorkersTasksUntilItIsBack) {
  const Result result = mirror({"dr.client=librdkafka-2.0", "dr.workers=2", fault("worker_crash", "dr/1", 10, 40)});
  EXPECT_THAT(number(result, "dr.rpo_max"), between(30, 34));
  EXPECT_THAT(times_of(result, "worker_lost"), testing::IsEmpty());
}

}  // namespace
}  // namespace mirrorlab::runs
