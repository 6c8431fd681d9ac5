// What follows when the target leaves a commit's write unanswered for longer than its timeout.
#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

const auto warns_of_running = testing::Contains(testing::HasSubstr("can show RUNNING"));
constexpr const char* no_heartbeats = "dr.connector.emit.heartbeats.enabled=false";

Overrides too_few_replicas(int from, int until) {
  return {"backup.config.min.insync.replicas=2", fault("broker_stop", "backup/1", from, until),
          fault("broker_stop", "backup/2", from, until)};
}

// Of seven seeds, ordered by this metric: whether Connect oversleeps is left to chance.
std::vector<Result> seeds_by(const std::string& metric, const Overrides& overrides) {
  std::vector<Result> results;
  for (int seed = 1; seed <= 7; ++seed) results.push_back(mirror(overrides + Overrides{fmt::format("seed={}", seed)}));
  std::ranges::sort(results, {}, [&](const Result& result) { return number(result, metric); });
  return results;
}

double median(const std::string& metric, const Overrides& overrides) {
  return number(seeds_by(metric, overrides)[3], metric);
}

TEST(OverdueCommit, UsuallyWaitsForTheTargetInConnectAndTimesOutInReplicate) {
  const Overrides outage = Overrides{"duration=90s", no_heartbeats} + too_few_replicas(55, 80);
  const auto connect = seeds_by("dr.commit_duration_max", outage);
  const Result& usual = connect[3];
  EXPECT_EQ(number(usual, "dr.commit_failures"), 0);
  EXPECT_THAT(number(usual, "dr.commit_duration_max"), between(20, 26));
  EXPECT_THAT(times_of(usual, "commit_overdue"), testing::ElementsAre(between(65, 65.1)));
  EXPECT_THAT(explanation(usual), testing::HasSubstr("commits for no task of that worker"));
  EXPECT_THAT(usual.warnings, testing::Not(warns_of_running));
  EXPECT_EQ(number(connect.front(), "dr.commit_failures"), 1);

  const Result ours = mirror(outage + Overrides{"dr.client=librdkafka-2.0"});
  EXPECT_EQ(number(ours, "dr.commit_failures"), 1);
  EXPECT_THAT(times_of(ours, "commit_overdue"), testing::IsEmpty());
}

// Real MirrorMaker 2 has done both.
TEST(OverdueCommit, UsuallyHidesAFailureUntilTheTargetIsBack) {
  const Overrides impatient{"duration=50s", "dr.producer={delivery.timeout.ms: 4000, request.timeout.ms: 2000}"};
  const auto results = seeds_by("dr.first_failure_at", impatient + too_few_replicas(5, 33));
  EXPECT_THAT(number(results.front(), "dr.first_failure_at"), between(19, 20));
  EXPECT_THAT(number(results[3], "dr.first_failure_at"), between(33, 39));
  for (const Result& result : results) {
    EXPECT_THAT(times_of(result, "send_failed"), testing::ElementsAre(between(9, 10)));
    EXPECT_THAT(result.warnings, warns_of_running);
  }
}

TEST(OverdueCommit, HidesNoFailureThatWasShownBeforeIt) {
  const Overrides refused{"duration=80s", "drain=1s", "primary.topics[orders].config.max.message.bytes=5000000",
                          "faults.big={kind: large_record, where: traffic, at: 3 s, size: 2 MB}"};
  const Result result = seeds_by("dr.commit_duration_max", refused + too_few_replicas(40, 75))[3];
  EXPECT_THAT(times_of(result, "commit_overdue"), testing::SizeIs(1));
  EXPECT_THAT(result.warnings, testing::Not(warns_of_running));
}

TEST(OverdueCommit, IsTheLongestThoughItIsNeverAnswered) {
  EXPECT_THAT(median("dr.commit_duration_max", Overrides{"duration=90s", "drain=1s"} + too_few_replicas(55, 200)),
              between(29, 32));
}

TEST(OverdueCommit, IsWhyARestartRepeatsRecords) {
  const Overrides stopped{"duration=70s", "dr.worker.task.shutdown.graceful.timeout.ms=15000",
                          fault("worker_stop", "dr/1", 12, 50)};
  EXPECT_THAT(explanation(seeds_by("dr.commit_duration_max", stopped + too_few_replicas(7, 45))[3]),
              testing::HasSubstr("everything past the last commit was sent again"));
}

// Real MirrorMaker 2 does so with heartbeats. Without them, the task waits for its own commit and gives up.
TEST(OverdueCommit, OfTheHeartbeatTaskLeavesAFailedTaskToWaitForItsLast) {
  const Overrides outage = Overrides{"duration=50s", "dr.worker.offset.flush.interval.ms=5000",
                                     "dr.producer={delivery.timeout.ms: 7000, request.timeout.ms: 3000}"} +
                           too_few_replicas(7, 34);
  EXPECT_THAT(median("dr.first_failure_at", outage), between(34, 40));
  EXPECT_THAT(median("dr.first_failure_at", outage + Overrides{no_heartbeats}), between(24, 25));
}

// Only the offsets are held up here, by their third replica, so the task copies on until it is stopped at 70 s.
TEST(OverdueCommit, LetsACancelledTasksLastCommitFollowOnlyIfItIsAnsweredInTime) {
  const auto duplicates = [](int stalled_until) {
    return median("dr.duplicated",
                  {"duration=100s", no_heartbeats, "dr.producer.acks=1", "dr.connector.replication.factor=3",
                   "dr.worker.task.shutdown.graceful.timeout.ms=1000",
                   fault("follower_stall", "backup/3", 59, stalled_until), fault("worker_stop", "dr/1", 70, 90)});
  };
  EXPECT_LT(duplicates(71), 20);
  EXPECT_THAT(duplicates(85), between(950, 1050));
}

}  // namespace
}  // namespace mirrorlab::runs
