// What a Connect task commits, loses and reports when it is told to stop and cannot finish.
#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

const Overrides writing_afar{"dr.site=east", "duration=120s", "dr.worker.scheduled.rebalance.max.delay.ms=40000"};
const Overrides refused_record{"drain=10s", "primary.topics[orders].config.max.message.bytes=5000000",
                               "faults.big={kind: large_record, where: traffic, at: 10 s, size: 2 MB}"};

// Real MirrorMaker 2 does both.
TEST(Cancellation, LosesWhatTheProducerHeldIfErrorsAreToleratedAndTheTaskStillWaits) {
  const Overrides cut = writing_afar + Overrides{fault("link_cut", "wan", 20, 42), "dr.connector.errors.tolerance=all"};
  EXPECT_EQ(number(mirror(cut), "dr.lost"), 0);

  const Result result = mirror(cut + Overrides{"dr.worker.offset.flush.timeout.ms=20000"});
  const double held = 100 * (times_of(result, "coordinator_lost").at(0) - 20);
  EXPECT_THAT(number(result, "dr.lost"), between(held - 20, held + 20));
  EXPECT_THAT(result.explanations[0].second, testing::HasSubstr("task.shutdown.graceful.timeout.ms (5 s)"));
}

TEST(Cancellation, OfABackloggedWorkerThatIsStoppedLosesRecordsOnlyInConnectAndIfErrorsAreTolerated) {
  const auto lost = [](const Overrides& more) {
    const Overrides behind{"dr.site=east",
                           "traffic.rate=1MB/s",
                           "duration=20s",
                           "drain=5min",
                           "dr.worker.offset.flush.timeout.ms=20000",
                           fault("worker_stop", "dr/1", 10, 20)};
    return number(mirror(behind + more), "dr.lost");
  };
  EXPECT_GT(lost({"dr.connector.errors.tolerance=all"}), 1000);
  EXPECT_EQ(lost({"dr.connector.errors.tolerance=all", "dr.client=librdkafka-2.0", "dr.producer.batch.size=16384"}), 0);
  EXPECT_EQ(lost({}), 0);
  EXPECT_GT(lost({"dr.connector.errors.tolerance=all", "dr.producer.acks=0", "traffic.rate=4MB/s"}), 1000);
}

TEST(Cancellation, OfATaskWithAFullBufferLosesItOnlyUpToKafka340) {
  const auto lost = [](const std::string& version) {
    return number(
        mirror(writing_afar + Overrides{fault("link_cut", "wan", 20, 42), "dr.client=java-" + version,
                                        "dr.connector.errors.tolerance=all", "dr.producer.buffer.memory=500000"}),
        "dr.lost");
  };
  EXPECT_THAT(lost("3.4.0"), between(400, 500));
  EXPECT_EQ(lost("3.4.1"), 0);
}

// The offsets producer is still retransmitting when the task could start again.
TEST(Cancellation, IsNotUndoneByAQuickRestart) {
  for (const int until : {40, 43, 46, 49}) {
    const Result result =
        mirror(writing_afar + Overrides{fault("link_cut", "wan", 20, until), "dr.connector.errors.tolerance=all",
                                        "dr.worker.offset.flush.timeout.ms=20000",
                                        "dr.worker.scheduled.rebalance.max.delay.ms=0",
                                        "backup.config.group.initial.rebalance.delay.ms=0"});
    EXPECT_THAT(number(result, "dr.lost"), between(1180, 1520)) << until;
  }
}

TEST(WorkerStop, WaitsForACommitThatTheTargetCannotTakeYet) {
  const auto duplicates = [](int until) {
    return number(mirror({"duration=90s", "backup.config.min.insync.replicas=2", fault("worker_stop", "dr/1", 20, 70),
                          fault("broker_stop", "backup/1", 15, until), fault("broker_stop", "backup/2", 15, until)}),
                  "dr.duplicated");
  };
  EXPECT_LT(duplicates(32), 20);
  EXPECT_GT(duplicates(60), 1400);
}

TEST(WorkerStop, DoesNotWaitForACommitThatHasFailed) {
  const Result result = mirror({"duration=90s", "backup.config.min.insync.replicas=2", "dr.worker.retries=0",
                                "dr.worker.offset.flush.interval.ms=20000", fault("broker_stop", "backup/1", 15, 30),
                                fault("broker_stop", "backup/2", 15, 30), fault("worker_stop", "dr/1", 70, 71)});
  EXPECT_EQ(number(result, "dr.commit_failures"), 1);
  EXPECT_THAT(times_of(result, "task_restarted").at(0), between(71, 82));
}

TEST(WorkerStop, HidesTheFailureOfATaskThatIsStillWaitingToCommit) {
  const auto failures = [](int stop_at) {
    return number(mirror(refused_record + Overrides{fault("worker_stop", "dr/1", stop_at, 300)}), "dr.failures");
  };
  EXPECT_EQ(failures(12), 0);
  EXPECT_EQ(failures(18), 1);
}

TEST(WorkerStop, LeavesTheNextFailureAsTheFirst) {
  const Overrides second_topic{"dr.workers=2", "dr.tasks=2",
                               "primary.topics.other={partitions: 1, config: {max.message.bytes: 5000000}}",
                               "loads.more={into: primary/other, rate: 100 records/s, record_size: 1 kB}",
                               "faults.next={kind: large_record, where: more, at: 11 s, size: 2 MB}"};
  const Result result = mirror(refused_record + second_topic + Overrides{fault("worker_stop", "dr/2", 14, 300)});
  EXPECT_THAT(times_of(result, "send_failed").at(0), between(11, 12));
  EXPECT_THAT(result.explanations[0].second, testing::HasSubstr("Task 0 failed at 12."));
}

TEST(WorkerFreeze, DoesNotFailATaskThatAnotherWorkerHasTakenOver) {
  const Result result =
      mirror({"dr.site=east", "dr.workers=2", "dr.tasks=2", "primary.topics[orders].partitions=2", "duration=72s",
              "dr.worker.scheduled.rebalance.max.delay.ms=0", "dr.producer.delivery.timeout.ms=20000",
              "dr.producer.request.timeout.ms=2000", fault("worker_freeze", "dr/2", 20, 70)});
  EXPECT_THAT(times_of(result, "send_failed"), testing::ElementsAre(between(70, 70.1)));
  EXPECT_EQ(number(result, "dr.failures"), 0);
  for (const Fields& task : std::ranges::find(result.tables, "dr.tasks", &Table::name)->rows)
    EXPECT_FALSE(std::get<bool>(*find_field(task, "failed")));
}

}  // namespace
}  // namespace mirrorlab::runs
