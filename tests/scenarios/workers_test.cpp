// Each worker setting and fault has the effect that it has in Kafka Connect.
#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

const Overrides two_workers{"dr.workers=2", "dr.tasks=2", "primary.topics[orders].partitions=2", "duration=100s",
                            "dr.worker.scheduled.rebalance.max.delay.ms=40000"};
const Overrides too_large{"drain=10s", "primary.topics[orders].config.max.message.bytes=5000000",
                          "faults.big={kind: large_record, where: traffic, at: 10 s, size: 2 MB}"};

// Tasks start within 3 s, and commit every interval from then.
TEST(WorkerCrash, RepeatsWhatCameAfterTheLastCommit) {
  const auto duplicates = [](const std::string& interval) {
    const Result result =
        mirror({fault("worker_crash", "dr/1", 28, 30), "dr.worker.offset.flush.interval.ms=" + interval});
    EXPECT_EQ(number(result, "dr.delivered"), 6000);
    return number(result, "dr.duplicated");
  };
  EXPECT_NEAR(duplicates("60000"), 2800, 20);
  EXPECT_THAT(duplicates("20000"), between(480, 820));
  EXPECT_LE(duplicates("1000"), 120);
}

TEST(WorkerCrash, FallsAnywhereBetweenTwoCommitsWithAHeadStart) {
  std::vector<double> duplicates;
  for (int seed = 1; seed <= 12; ++seed) {
    const Result result = mirror({fault("worker_crash", "dr/1", 28, 30), "dr.worker.offset.flush.interval.ms=10000",
                                  "dr.head_start=10s", fmt::format("seed={}", seed)});
    duplicates.push_back(number(result, "dr.duplicated"));
  }
  EXPECT_THAT(std::ranges::min(duplicates), between(0, 300));
  EXPECT_THAT(std::ranges::max(duplicates), between(700, 1020));
}

// The session times out after 7 to 10 s, and the other worker hears of it within a heartbeat of 3 s.
TEST(WorkerCrash, LeavesItsTasksUnassignedForTheDelayUnlessItLed) {
  EXPECT_THAT(number(mirror(two_workers + Overrides{fault("worker_crash", "dr/2", 20, 25)}), "dr.rpo_max"),
              between(47, 55));
  EXPECT_THAT(number(mirror(two_workers + Overrides{fault("worker_crash", "dr/1", 20, 90)}), "dr.rpo_max"),
              between(7, 15));
}

TEST(WorkerStop, RepeatsNothingButStillWaitsOutTheDelay) {
  const Result result = mirror(two_workers + Overrides{fault("worker_stop", "dr/2", 20, 25)});
  EXPECT_EQ(number(result, "dr.duplicated"), 0);
  EXPECT_THAT(number(result, "dr.rpo_max"), between(40, 45));
}

TEST(WorkerStop, LosesAndRepeatsNothingInARollingRestart) {
  const Result result =
      mirror(two_workers + Overrides{"faults.roll={kind: rolling_restart, where: dr, at: 10 s, down_each: 5 s}"});
  EXPECT_EQ(times_of(result, "member_stopped").size(), 2);
  EXPECT_EQ(number(result, "dr.delivered"), 10000);
  EXPECT_EQ(number(result, "dr.duplicated"), 0);
}

TEST(WorkerStop, LastsUntilAJvmHasStarted) {
  const Overrides stop{fault("worker_stop", "dr/1", 10, 20), "duration=40s", "costs.worker_start=7s",
                       "backup.config.group.initial.rebalance.delay.ms=0"};
  EXPECT_THAT(times_of(mirror(stop), "task_restarted"), testing::ElementsAre(between(27, 30)));
  EXPECT_THAT(times_of(mirror(stop + Overrides{"dr.site=east"}), "task_restarted"),
              testing::ElementsAre(between(31.6, 34.7)));
  EXPECT_THAT(times_of(mirror(stop + Overrides{"dr.client=librdkafka-2.0"}), "task_restarted"),
              testing::ElementsAre(between(20, 20.01)));
  const Result twice =
      writer({fault("worker_crash", "app/1", 10, 20), fault("worker_crash", "app/1", 22, 23), "costs.worker_start=7s"});
  EXPECT_THAT(times_of(twice, "task_restarted"), testing::ElementsAre(30));
}

TEST(WorkerFreeze, OnlyDelaysIfShorterThanTheSession) {
  const Result result = mirror(two_workers + Overrides{fault("worker_freeze", "dr/2", 20, 25)});
  EXPECT_EQ(number(result, "dr.restarts"), 0);
  EXPECT_NEAR(number(result, "dr.rpo_max"), 5.15, 0.2);
}

// The task has 50 records a second, and never committed.
TEST(WorkerFreeze, HandsItsTasksOnIfLonger) {
  const Result result = mirror(
      two_workers + Overrides{fault("worker_freeze", "dr/2", 20, 50), "dr.worker.scheduled.rebalance.max.delay.ms=0"});
  EXPECT_THAT(times_of(result, "worker_lost"), testing::ElementsAre(between(27, 30)));
  EXPECT_THAT(number(result, "dr.duplicated"), between(980, 2700));
  EXPECT_EQ(number(result, "dr.delivered"), 10000);
}

// It rejoins under a new id, but says that it runs its task, so nothing is lost and nothing waits.
TEST(WorkerFreeze, GoesOnWithItsTasksIfNobodyTookThem) {
  for (const Overrides& group : {Overrides{"dr.workers=1"}, two_workers}) {
    const Result result = mirror(group + Overrides{fault("worker_freeze", group.size() > 1 ? "dr/2" : "dr/1", 20, 40)});
    EXPECT_THAT(times_of(result, "worker_lost"), testing::ElementsAre(between(27, 30)));
    EXPECT_EQ(number(result, "dr.restarts"), 0);
    EXPECT_THAT(number(result, "dr.rpo_max"), between(20, 21.5));
  }
}

// Only a fault between a write's commit and its answer does that, so the seeds must cover the whole round trip.
TEST(Seeds, FindTheRareDuplicateAcrossALink) {
  for (const auto& [kind, broker] : {std::pair{"broker_crash", "backup/1"}, std::pair{"broker_stop", "backup/2"}}) {
    int with_duplicates = 0;
    for (int seed = 1; seed <= 40; ++seed) {
      const Result result = mirror({"dr.site=east", "wan.rtt=30ms", "duration=3s",
                                    "costs={broker_request: 6 ms, metadata_delay: 0 s, takeover: 0 s}",
                                    "dr.connector.replication.factor=2", "backup.config.min.insync.replicas=2",
                                    fault(kind, broker, 2, 3), fmt::format("seed={}", seed)});
      with_duplicates += number(result, "dr.duplicated") > 0 ? 1 : 0;
    }
    EXPECT_THAT(with_duplicates, between(1, 25)) << kind;
  }
}

const Overrides across_the_link{"dr.site=east", "duration=120s", "dr.worker.scheduled.rebalance.max.delay.ms=40000"};

// Four heartbeats from the last one that was answered, then a search of 3 s.
TEST(Coordinator, OutOfReachStopsTheTasksWhichThenWaitOutTheDelay) {
  const Result result = mirror(across_the_link + Overrides{fault("link_cut", "wan", 20, 42)});
  EXPECT_THAT(times_of(result, "coordinator_lost"), testing::ElementsAre(between(32, 35.1)));
  const auto delayed = times_of(result, "rebalance_delayed");
  ASSERT_THAT(delayed, testing::ElementsAre(between(42, 62)));
  EXPECT_THAT(times_of(result, "task_restarted"), testing::ElementsAre(between(delayed[0] + 40, delayed[0] + 41)));
  EXPECT_EQ(number(result, "dr.delivered"), 12000);
  EXPECT_THAT(number(result, "dr.duplicated"), between(0, 20)) << "the cancelled task still commits";
}

// The status connection retransmits 7 and 15 s after the write, while a new connection is tried every second.
TEST(Coordinator, IsJoinedOnlyOnceTheStatusOfTheStoppedTasksIsWritten) {
  const Result result = mirror(across_the_link + Overrides{fault("link_cut", "wan", 5, 28), "dr.just_started=true",
                                                           "dr.host.tcp_syn_linear_timeouts=30"});
  EXPECT_THAT(times_of(result, "rebalance_delayed"), testing::ElementsAre(between(35, 42)));
}

// Live, the task was dealt at 32 s and had its offsets at 35.4 s, once the fetch that the cut caught had timed out.
TEST(Restart, WaitsForTheConsumerOfTheOffsetsTopic) {
  const Overrides cut{"wan.rtt=30ms", "duration=48s", "dr.just_started=true", fault("link_cut", "wan", 5, 21),
                      "dr.worker.scheduled.rebalance.max.delay.ms=6000"};
  for (int seed = 1; seed <= 4; ++seed) {
    const Result result = mirror(across_the_link + cut + Overrides{fmt::format("seed={}", seed)});
    EXPECT_THAT(times_of(result, "task_restarted"), testing::ElementsAre(between(31.5, 33))) << seed;
    EXPECT_THAT(number(result, "dr.rpo_max"), between(29.5, 31.5)) << seed;
  }
}

// Live, each came within 0.2 s of these times.
TEST(Coordinator, IsMissedOnlyAtAHeartbeat) {
  const auto lost_at = [](int cut_at, const Overrides& timers) {
    const Overrides cut{fault("link_cut", "wan", cut_at, 26), "dr.just_started=true", "dr.head_start=1ms"};
    return times_of(mirror(across_the_link + cut + timers), "coordinator_lost");
  };
  EXPECT_THAT(lost_at(5, {}), testing::ElementsAre(between(17.9, 18.1)));
  EXPECT_THAT(lost_at(7, {}), testing::ElementsAre(between(20.9, 21.1)));
  EXPECT_THAT(lost_at(7, {"dr.worker.session.timeout.ms=6000", "dr.worker.heartbeat.interval.ms=1000"}),
              testing::ElementsAre(between(13.9, 14.1)));
}

TEST(Coordinator, OutOfReachWithinTheSessionOrOnlyOfTheSourceRestartsNothing) {
  for (const char* change : {"dr.worker.session.timeout.ms=60000", "dr.site=west", "dr.client=librdkafka-2.0"}) {
    const Result result = mirror(across_the_link + Overrides{fault("link_cut", "wan", 20, 42), change});
    EXPECT_EQ(number(result, "dr.restarts"), 0) << change;
  }
}

TEST(Coordinator, ThatCrashesOrStopsIsReplacedWithoutARebalance) {
  for (const char* kind : {"broker_crash", "broker_stop"}) {
    const Result result = mirror(two_workers + Overrides{"backup.coordinator=1", fault(kind, "backup/1", 20, 60)});
    EXPECT_THAT(times_of(result, "worker_lost"), testing::IsEmpty()) << kind;
    EXPECT_EQ(number(result, "dr.restarts"), 0) << kind;
  }
}

TEST(Coordinator, WithNoReplicaTakesTheTasksDownWithIt) {
  const Result result = mirror({"backup.coordinator=1", "backup.config.offsets.topic.replication.factor=1",
                                fault("broker_crash", "backup/1", 20, 40)});
  // Until it is fenced, the other brokers still name it, and that counts as found.
  const double fenced = times_of(result, "broker_fenced").at(0);
  EXPECT_THAT(times_of(result, "coordinator_lost"), testing::ElementsAre(between(fenced + 1, fenced + 4)));
  EXPECT_THAT(result.explanations[0].second, testing::HasSubstr("no other broker could take its place"));
}

TEST(Coordinator, IsGivenUpAfterTheRequestTimeoutWhateverTheSession) {
  const Overrides cut =
      across_the_link + Overrides{fault("link_cut", "wan", 20, 80), "dr.worker.session.timeout.ms=120000"};
  const Result result = mirror(cut);
  EXPECT_THAT(times_of(result, "coordinator_lost"), testing::ElementsAre(between(62, 66.1)));
  EXPECT_THAT(result.explanations[0].second, testing::HasSubstr("the worker's own request.timeout.ms"));
  EXPECT_EQ(number(mirror(cut + Overrides{"dr.worker.request.timeout.ms=120000"}), "dr.restarts"), 0);
}

TEST(Coordinator, GathersTheMembersOfAnEmptyGroup) {
  const Overrides stop{fault("worker_stop", "dr/1", 10, 20), "costs.worker_start=0s"};
  EXPECT_THAT(times_of(mirror(stop), "task_restarted"), testing::ElementsAre(between(23, 23.1)));
  EXPECT_THAT(times_of(mirror(stop + Overrides{"backup.config.group.initial.rebalance.delay.ms=0"}), "task_restarted"),
              testing::ElementsAre(between(20, 20.1)));
}

TEST(WorkerCrash, OfTheLeaderIsCalledLuckyAndADelayIsBlamedOnlyIfItRan) {
  const auto told = [](const std::string& what) {
    return mirror(two_workers + Overrides{what}).explanations[0].second;
  };
  EXPECT_THAT(told(fault("worker_crash", "dr/1", 20, 90)), testing::HasSubstr("the lucky case"));
  EXPECT_THAT(told(fault("worker_crash", "dr/2", 20, 90)), testing::HasSubstr("stay unassigned"));
  EXPECT_THAT(told(fault("worker_freeze", "dr/2", 20, 40)), testing::Not(testing::HasSubstr("stay unassigned")));
}

// The old connection last retransmits 15 s after it was asked, and next after 30. A new one is tried more often.
TEST(Coordinator, IsFoundSoonerAfterACutByAWorkerThatHasJustStarted) {
  const auto rejoins_at = [](const Overrides& age) {
    const Overrides cut{fault("link_cut", "wan", 20, 50), "dr.host.tcp_syn_linear_timeouts=30"};
    return times_of(mirror(across_the_link + cut + age), "rebalance_delayed");
  };
  const auto soon = testing::ElementsAre(between(50, 55));
  const auto late = testing::ElementsAre(between(57, 70));
  EXPECT_THAT(rejoins_at({"dr.just_started=true"}), soon);
  EXPECT_THAT(rejoins_at({}), late);
  EXPECT_THAT(rejoins_at({"dr.just_started=true", "dr.worker.metadata.max.age.ms=8000"}), late);
}

// A refresh of metadata that the cut catches is sent again 17 s later, and next after 35.
TEST(Coordinator, IsFoundAtATimeThatDependsOnTheAgeOfTheWorkersOwnClients) {
  const auto rejoins_at = [](int until) {
    std::vector<double> times;
    for (int seed = 1; seed <= 6; ++seed) {
      const Overrides young{"dr.just_started=true", "dr.worker.metadata.max.age.ms=3000", fmt::format("seed={}", seed)};
      const Overrides cut{fault("link_cut", "wan", 6, until), "duration=50s", "drain=0s"};
      times.push_back(times_of(mirror(across_the_link + young + cut), "rebalance_delayed").at(0));
    }
    return times;
  };
  const auto soon = between(26, 31);
  const auto late = between(41, 49);
  EXPECT_THAT(rejoins_at(23), testing::Each(soon));
  EXPECT_THAT(rejoins_at(25), testing::AllOf(testing::Contains(soon), testing::Contains(late)));
}

// A worker asks one broker where its coordinator is. One time in three, that is the frozen one.
TEST(Coordinator, ThatFreezesStopsTheTasksByChance) {
  int stopped = 0;
  for (int seed = 1; seed <= 12; ++seed) {
    const Result result = mirror({"backup.coordinator=2", fault("broker_freeze", "backup/2", 5, 50), "duration=25s",
                                  "drain=0s", fmt::format("seed={}", seed)});
    stopped += times_of(result, "coordinator_lost").empty() ? 0 : 1;
  }
  EXPECT_THAT(stopped, between(1, 8));
}

TEST(Coordinator, IsWarnedOfWhereAFaultThatCouldSilenceItSparesIt) {
  const auto warns = [](const Overrides& overrides) {
    return std::ranges::any_of(mirror(overrides + Overrides{"duration=6s", "drain=0s"}).warnings,
                               [](const std::string& text) { return text.find("coordinator") != std::string::npos; });
  };
  EXPECT_TRUE(warns({fault("broker_freeze", "backup/2", 5, 20)}));
  EXPECT_FALSE(warns({fault("broker_freeze", "backup/2", 5, 20), "backup.coordinator=2"}));
  EXPECT_FALSE(warns({fault("broker_crash", "backup/2", 5, 20)}));
  EXPECT_FALSE(warns({fault("broker_freeze", "backup/2", 5, 10)}));
  EXPECT_FALSE(warns({fault("broker_freeze", "primary/2", 5, 20)}));
  EXPECT_FALSE(warns({fault("broker_freeze", "backup/2", 5, 20), "dr.client=librdkafka-2.0"}));
}

// A full 2 MB buffer drains at 16 kB a round trip, in 9 s.
TEST(Commits, TimeOutBehindAFullBufferOnlyUpTo300) {
  const Overrides saturated{"dr.site=east", "traffic.rate=1MB/s", "drain=0s", "dr.producer.buffer.memory=2000000",
                            "dr.worker.offset.flush.interval.ms=10000"};
  const Result old = mirror(saturated + Overrides{"dr.client=java-3.0.0"});
  EXPECT_THAT(number(old, "dr.commit_failures"), between(3, 4));
  EXPECT_NEAR(number(old, "dr.commit_duration_max"), 5, 0.01);
  const Result patient =
      mirror(saturated + Overrides{"dr.client=java-3.0.0", "dr.worker.offset.flush.timeout.ms=20000"});
  EXPECT_EQ(number(patient, "dr.commit_failures"), 0);
  EXPECT_NEAR(number(patient, "dr.commit_duration_max"), 9, 0.6);
  const Result recent = mirror(saturated + Overrides{"dr.client=java-3.1"});
  EXPECT_EQ(number(recent, "dr.commit_failures"), 0);
  EXPECT_LT(number(recent, "dr.commit_duration_max"), 1);
}

TEST(FailedSend, EndsTheTaskUnlessToleratedFrom32) {
  const Overrides tolerant = too_large + Overrides{"dr.connector.errors.tolerance=all"};
  for (const Overrides& strict : {too_large, tolerant + Overrides{"dr.client=java-3.1"}}) {
    const Result result = mirror(strict);
    EXPECT_EQ(number(result, "dr.failures"), 1);
    EXPECT_EQ(number(result, "dr.lost"), 0);
    EXPECT_NEAR(number(result, "dr.pending"), 5000, 20);
  }
  const Result result = mirror(tolerant + Overrides{"dr.client=java-3.2"});
  EXPECT_EQ(number(result, "dr.lost"), 1);
  EXPECT_EQ(number(result, "dr.delivered"), 6000);
}

// The refused record is never acknowledged, so the wait before the last commit runs its whole time.
TEST(FailedSend, IsReportedByConnectOnlyAfterTheLastCommit) {
  const Result connect = mirror(too_large + Overrides{"dr.worker.offset.flush.timeout.ms=3000"});
  const double sent = times_of(connect, "send_failed").at(0);
  EXPECT_THAT(times_of(connect, "task_failed"), testing::ElementsAre(between(sent + 3, sent + 3.1)));
  EXPECT_EQ(number(connect, "dr.first_failure_at"), times_of(connect, "task_failed").at(0));
  EXPECT_LT(number(mirror(too_large + Overrides{"dr.client=librdkafka-2.0"}), "dr.first_failure_at"), 12);

  const Result cut_short = mirror(too_large + Overrides{"duration=14s", "drain=0s"});
  EXPECT_THAT(times_of(cut_short, "task_failed"), testing::IsEmpty());
  EXPECT_EQ(number(cut_short, "dr.failures"), 1);
}

// It first fails at 12 s. Each round takes the 10 s, up to 5 s for a last commit, and 3 s to fetch the record again.
TEST(FailedSend, RecursAfterEachRestartIfTheRecordIsAtFault) {
  EXPECT_THAT(number(mirror(too_large + Overrides{"dr.restart_after=10s"}), "dr.failures"), between(4, 6));
}

const Overrides gives_up{"dr.site=east", "dr.worker.session.timeout.ms=60000", "dr.producer.request.timeout.ms=4000",
                         "dr.producer.delivery.timeout.ms=5000"};

TEST(FailedSend, IsMadeGoodByARestartIfTheCauseHasPassed) {
  const Overrides cut = gives_up + Overrides{"drain=1min", fault("link_cut", "wan", 10, 20)};
  EXPECT_NEAR(number(mirror(cut), "dr.pending"), 5000, 20);
  EXPECT_EQ(number(mirror(cut + Overrides{"dr.restart_after=10s"}), "dr.delivered"), 6000);
}

// The last record fails while the task waits in an empty poll, so for a moment nothing holds it.
TEST(FailedSend, IsNotLostBeforeTheTaskNoticesIt) {
  const Result result = mirror(gives_up + Overrides{"duration=10s", "traffic.rate=1records/s", "dr.restart_after=1s",
                                                    "dr.connector.consumer.poll.timeout.ms=3000",
                                                    "faults.cut={kind: link_cut, where: wan, at: 9.5 s, for: 20 s}"});
  EXPECT_GE(number(result, "dr.failures"), 1);
  EXPECT_EQ(number(result, "dr.delivered"), 10);
}

// Each poll of 500 records then costs a round trip. A fetch of 1 MiB holds 18,300 and takes 14 more, since the next
// begins only when the last is used up.
TEST(LagMeasurement, LimitsAnSrmTaskUnlessItIsRare) {
  const Overrides srm{"dr.dialect=srm", "traffic.rate=10000records/s", "traffic.record_size=50B", "warmup=10s",
                      "drain=0s"};
  const Result always = mirror(srm);
  EXPECT_THAT(number(always, "dr.throughput") / 50, testing::DoubleNear(18300 / ((37 + 14) * 0.07), 250));
  EXPECT_EQ(word(always, "dr.bottleneck"), "task_thread");
  for (const std::string relief : {"period.ms=15000", "enabled=false"}) {
    EXPECT_EQ(word(mirror(srm + Overrides{"dr.connector.replication.records.lag.calc." + relief}), "dr.bottleneck"),
              "none");
  }
}

TEST(LagMeasurement, HoldsUpHealthyPartitionsUntilItsTimeout) {
  const Result result = mirror({"dr.dialect=srm", "dr.connector.replication.records.lag.end.offset.timeout.ms=6000",
                                "primary.topics[orders]={partitions: 2, replication_factor: 1}",
                                fault("broker_crash", "primary/1", 10, 30)});
  EXPECT_THAT(times_of(result, "lag_measurement_timed_out").at(0), between(15.9, 17.2));
}

TEST(Heap, PausesMoreAsItFills) {
  const auto gc_time = [](const std::string& heap) {
    const Result result = mirror({"traffic.rate=1MB/s", "dr.host.heap=" + heap});
    EXPECT_EQ(number(result, "dr.failures"), 0);
    return number(result, "dr.gc_time");
  };
  EXPECT_EQ(gc_time("2GiB"), 0);
  const double roomy = gc_time("260MiB");
  EXPECT_GT(roomy, 0);
  EXPECT_GT(gc_time("215MiB"), 4 * roomy);
}

}  // namespace
}  // namespace mirrorlab::runs
