// Each broker setting and fault has the effect that it has in Kafka.
#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;

const Overrides leader_ack{"app.producer.acks=1", "app.producer.enable.idempotence=false"};
const Overrides short_lag{"store.config.replica.lag.time.max.ms=2000"};

std::string seed(int number) { return fmt::format("seed={}", number); }

// Between the session timeout less a heartbeat interval, and the timeout; 4.0 adds up to an eighth.
TEST(Failover, WaitsForTheSessionToTimeOut) {
  struct Row {
    std::string version;
    double least;
    double most;
  };
  for (const Row& row : {Row{"2.4", 4, 6}, Row{"2.8", 12, 18}, Row{"3.9", 7, 9}, Row{"4.1", 7, 10.125}}) {
    for (int attempt = 1; attempt <= 4; ++attempt) {
      SCOPED_TRACE(row.version + " " + seed(attempt));
      const Result result =
          writer({seed(attempt), "store.kafka=" + row.version, fault("broker_crash", "store/1", 10, 40)});
      EXPECT_THAT(times_of(result, "broker_fenced"), ElementsAre(between(10 + row.least, 10 + row.most)));
      // The client's and the followers' back-offs each add up to a second.
      EXPECT_THAT(number(result, "app.latency_max"), between(row.least, row.most + 2.5));
      EXPECT_EQ(number(result, "app.delivered"), 6000);
    }
  }
}

TEST(Failover, StallsWritesAlsoWhenAFollowerDies) {
  const Result result = writer({fault("broker_crash", "store/2", 10, 40)});
  EXPECT_THAT(number(result, "app.latency_max"), between(7, 9.2));
  EXPECT_EQ(number(result, "store.leader_changes"), 0);
}

TEST(Failover, IsQuickAfterAControlledShutdown) {
  const Overrides stop{fault("broker_stop", "store/1", 10, 40)};
  const Overrides abrupt = stop + Overrides{"store.config.controlled.shutdown.enable=false"};
  EXPECT_LT(number(writer(stop), "app.latency_max"), 1.5);
  EXPECT_GT(number(writer(abrupt), "app.latency_max"), 7);
  EXPECT_THAT(times_of(writer(abrupt + Overrides{"store.kafka=2.8"}), "leader_elected"), ElementsAre(10));
}

TEST(Failover, EndsOnlyOnceTheBrokerHasStarted) {
  for (const char* kind : {"broker_crash", "broker_stop"}) {
    EXPECT_THAT(times_of(writer({fault(kind, "store/1", 10, 30), "costs.broker_start=6s"}), "broker_unfenced"),
                ElementsAre(36));
  }
  // The new process cannot be launched before the old one has gone, a heartbeat after it was told to.
  EXPECT_THAT(times_of(writer({fault("broker_stop", "store/1", 10, 11), "costs.broker_start=6s"}), "broker_unfenced"),
              ElementsAre(18));
}

// The lease runs until 21 s, and the new process first asks at 14 s.
TEST(Failover, WaitsOutTheLeaseEvenAfterAControlledShutdownFrom40) {
  for (const auto& [version, back] : {std::pair{"3.9", 14.5}, {"4.0", 24.8}, {"4.1", 22.0}}) {
    const Result result = writer({fmt::format("store.kafka={}", version), fault("broker_stop", "store/1", 10, 13)});
    EXPECT_THAT(times_of(result, "broker_unfenced"), ElementsAre(DoubleNear(back, 0.001))) << version;
    EXPECT_THAT(times_of(result, "broker_fenced"), IsEmpty()) << version;
  }
}

// Live, such a process ends 2 s sooner than a leader's.
TEST(Failover, OfABrokerThatLeadsNothingStartsItsLastLeaseAtOnce) {
  const auto back_at = [](const char* broker) {
    return times_of(writer({"store.kafka=4.1", fault("broker_stop", broker, 10, 13)}), "broker_unfenced").at(0);
  };
  EXPECT_NEAR(back_at("store/1") - back_at("store/2"), 2, 0.001);
}

// The lease runs until just under 19 s, and the new process first asks at 12 s.
TEST(Failover, EndsAtTheFirstRegistrationAfterTheLease) {
  const Overrides crash{fault("broker_crash", "store/1", 10, 11), "store.config.broker.heartbeat.interval.ms=100"};
  for (const auto& [version, back] : {std::pair{"3.4", 25.2}, {"3.9", 24.7}, {"4.0", 22.8}, {"4.1", 19.0}}) {
    const Result result = writer(crash + Overrides{fmt::format("store.kafka={}", version)});
    EXPECT_THAT(times_of(result, "broker_unfenced"), ElementsAre(DoubleNear(back, 0.001))) << version;
    EXPECT_THAT(times_of(result, "leader_elected"), ElementsAre(between(18.9, std::min(back, 20.125)))) << version;
  }
}

TEST(Failover, IsNotCausedByAShortPause) {
  const Result result = writer({fault("broker_freeze", "store/1", 10, 15)});
  EXPECT_EQ(number(result, "store.leader_changes"), 0);
  EXPECT_NEAR(number(result, "app.latency_max"), 5, 0.1);
}

TEST(Failover, ReachesAClientOfASilentLeaderOnlyAtItsRequestTimeout) {
  for (const char* kind : {"broker_freeze", "broker_isolate"}) {
    const Result result =
        writer({fault(kind, "store/1", 10, 55), "first_tick=10ms", "app.producer.request.timeout.ms=20000"});
    EXPECT_THAT(times_of(result, "leader_elected"), ElementsAre(between(17, 19))) << kind;
    EXPECT_THAT(number(result, "app.latency_max"), between(20, 21)) << kind;
    EXPECT_EQ(number(result, "app.duplicated"), 0) << kind;
  }
}

// The last record wakes the Java sender at 14 s, and it then sleeps for a whole request.timeout.ms.
TEST(Failover, ReachesAJavaProducerLaterIfNothingWakesIt) {
  const Overrides silent{fault("broker_freeze", "store/1", 10, 55), "duration=14s", "drain=60s",
                         "app.producer.request.timeout.ms=20000"};
  EXPECT_THAT(number(writer(silent), "app.latency_max"), between(23.9, 24.5));
  EXPECT_THAT(number(writer(silent + Overrides{"duration=40s"}), "app.latency_max"), between(19.9, 20.5));
}

TEST(Failover, ThatAProducerOversleptIsExplainedAndWarnedOf) {
  const Overrides silent{fault("broker_freeze", "store/1", 10, 55), "duration=14s", "drain=60s",
                         "app.producer.request.timeout.ms=20000"};
  const auto advice = testing::Contains(testing::HasSubstr("--set duration=35s"));
  EXPECT_THAT(writer(silent).warnings, advice);
  EXPECT_THAT(writer(silent).explanations,
              testing::Contains(testing::Pair("app", testing::HasSubstr("slept for 4 s"))));
  EXPECT_THAT(writer(silent + Overrides{"duration=35s"}).warnings, testing::Not(advice));
}

TEST(PlannedMove, IsWarnedOfWhereItsRaceCouldGiveAWorseRpo) {
  const auto warnings = [](const Overrides& more) {
    return writer(Overrides{"duration=20s", "faults.move={kind: leader_change, where: store, at: 5 s}"} + more)
        .warnings;
  };
  const auto up_to = [](const char* stall) {
    return testing::Contains(testing::HasSubstr(fmt::format("fault 'move' can stall it for up to about {};", stall)));
  };
  EXPECT_THAT(warnings({}), up_to("2 s"));
  EXPECT_THAT(warnings({"store.kafka=4.1"}), up_to("3 s"));
  const auto unwarned = testing::Not(testing::Contains(testing::HasSubstr("race among brokers")));
  EXPECT_THAT(warnings(leader_ack), unwarned);
  EXPECT_THAT(warnings({fault("broker_freeze", "store/3", 10, 15)}), unwarned);
}

TEST(Failover, IsUndoneByThePreferredElection) {
  const Overrides crash{fault("broker_crash", "store/1", 10, 25),
                        "store.config.leader.imbalance.check.interval.seconds=40"};
  EXPECT_THAT(times_of(writer(crash), "leader_elected"), ElementsAre(between(17, 19), 40));
  EXPECT_EQ(
      number(writer(crash + Overrides{"store.config.auto.leader.rebalance.enable=false"}), "store.leader_changes"), 1);
}

TEST(Failover, TakesThePropagationTimeOfALeaderChange) {
  const Result result = writer({"faults.move={kind: leader_change, where: store, at: 10 s, propagation: 5 s}"});
  EXPECT_EQ(number(result, "store.leader_changes"), 1);
  EXPECT_THAT(number(result, "app.latency_max"), between(5, 7.5));
}

// The moved partition has to wait for the fetch of the idle ones.
TEST(Failover, FindsIdleFollowersAnywhereInTheirWait) {
  std::vector<double> stalls;
  for (int attempt = 1; attempt <= 8; ++attempt) {
    const Result result = writer({seed(attempt), "duration=12s", "store.costs={metadata_delay: 0 s, takeover: 0 s}",
                                  "store.topics.idle={partitions: 3, replication_factor: 3}",
                                  "faults.move={kind: leader_change, where: store/changes, at: 10 s}"});
    stalls.push_back(number(result, "app.latency_max"));
  }
  EXPECT_LT(std::ranges::min(stalls), 0.15);
  EXPECT_THAT(std::ranges::max(stalls), between(0.35, 0.55));
}

TEST(Failover, KeepsTwoReplicasInSyncThroughARollingRestart) {
  const Result result = writer({"store.config.min.insync.replicas=2",
                                "faults.roll={kind: rolling_restart, where: store, at: 5 s, down_each: 10 s}"});
  EXPECT_EQ(number(result, "store.isr_shrinks"), 3);
  EXPECT_EQ(number(result, "store.isr_expands"), 3);
  EXPECT_EQ(number(result, "store.under_min_isr_time"), 0);
  EXPECT_LT(number(result, "app.latency_max"), 2.5);
}

TEST(Failover, RollsOnOnlyWhenTheBrokerIsBack) {
  const Result result = writer({"store.config.controlled.shutdown.enable=false",
                                "faults.roll={kind: rolling_restart, where: store, at: 5 s, down_each: 1 s}"});
  EXPECT_THAT(times_of(result, "member_stopped"), ElementsAre(5, between(12, 16), between(19, 27)));
  EXPECT_EQ(number(result, "store.offline_time"), 0);
}

// Both followers stop at 10 s, and the leader dies at 15 s with 500 records that only it has.
TEST(Acks, DecideWhatACleanElectionLoses) {
  const Overrides faults{fault("follower_stall", "store/2", 10, 20), fault("follower_stall", "store/3", 10, 20),
                         fault("broker_crash", "store/1", 15, 40), "app.producer.enable.idempotence=false"};
  EXPECT_EQ(number(writer(faults), "app.lost"), 0);
  for (const std::string acks : {"1", "0"}) {
    const Result result = writer(faults + Overrides{"app.producer.acks=" + acks});
    EXPECT_NEAR(number(result, "app.lost"), 500, 3) << acks;
    EXPECT_NEAR(number(result, "store.truncated"), 500, 3) << acks;
  }
}

TEST(Acks, OfZeroLoseWhatABrokerRefusesAndNothingElse) {
  const Overrides none{"app.producer.acks=0", "app.producer.enable.idempotence=false"};
  EXPECT_GT(number(writer(none + Overrides{"faults.move={kind: leader_change, where: store, at: 10 s}"}), "app.lost"),
            0);
  EXPECT_EQ(number(mirror({"dr.site=east", "dr.producer.acks=0", "wan.rtt=500ms"}), "dr.delivered"), 6000);
}

TEST(Acks, OfZeroDoNotHideThatRecordsWaitInTheSocket) {
  const Result result = mirror({"dr.site=east", "dr.client=librdkafka-2.3", "dr.producer.acks=0",
                                "dr.producer.linger.ms=0", "costs.preset=none", "traffic.rate=10 records/s",
                                "warmup=5s", "duration=20s", "drain=0s", fault("link_cut", "wan", 14, 30)});
  EXPECT_EQ(word(result, "dr.bottleneck"), "failure");
}

// The followers have nothing after 5 s; the leader is gone from 20 s to 80 s, and fenced 7 to 9 s into that.
TEST(Elections, TradeDataForAvailabilityOnlyIfUnclean) {
  const Overrides faults =
      short_lag + Overrides{fault("follower_stall", "store/2", 5, 25), fault("follower_stall", "store/3", 5, 25),
                            fault("broker_crash", "store/1", 20, 80)};
  const Result clean = writer(faults);
  EXPECT_EQ(number(clean, "app.lost"), 0);
  EXPECT_THAT(number(clean, "store.offline_time"), between(51, 53));
  const Result unclean = writer(faults + Overrides{"store.config.unclean.leader.election.enable=true"});
  EXPECT_NEAR(number(unclean, "app.lost"), 1500, 3);
  EXPECT_EQ(number(unclean, "store.offline_time"), 0);
}

TEST(Elections, UseAnEligibleReplicaFrom41) {
  const Overrides faults =
      short_lag + Overrides{"store.config.min.insync.replicas=2", fault("follower_stall", "store/2", 5, 25),
                            fault("follower_stall", "store/3", 12, 25), fault("broker_crash", "store/1", 20, 60)};
  EXPECT_THAT(number(writer(faults), "store.offline_time"), between(31, 33));
  const Result eligible = writer(faults + Overrides{"store.kafka=4.1"});
  EXPECT_EQ(number(eligible, "store.offline_time"), 0);
  EXPECT_EQ(number(eligible, "app.delivered"), 6000);
}

TEST(MinIsr, BlocksAcksAllAndFrom37HidesOtherWritesToo) {
  const Overrides alone{"costs.broker_start=0s", "store.config.min.insync.replicas=2",
                        fault("broker_stop", "store/2", 10, 40), fault("broker_stop", "store/3", 10, 40)};
  const Result all = writer(alone + Overrides{"store.kafka=3.6"});
  EXPECT_THAT(number(all, "app.latency_max"), between(29, 33));
  EXPECT_NEAR(number(all, "store.under_min_isr_time"), 30, 1.5);
  EXPECT_LT(number(writer(alone + leader_ack + Overrides{"store.kafka=3.6"}), "app.latency_max"), 1);
  EXPECT_THAT(number(writer(alone + leader_ack + Overrides{"store.kafka=3.7"}), "app.latency_max"), between(29, 32));
}

// If the follower hears first, a write waits for it, and from 3.7 goes on waiting without using up any retry.
TEST(MinIsr, SparesTheRetriesOfAWriteThatAStopHasCaughtFrom37) {
  const auto survivors = [](const std::string& version) {
    int count = 0;
    for (int attempt = 1; attempt <= 12; ++attempt) {
      const Result result = writer({seed(attempt), "store.kafka=" + version, "duration=15s", "drain=0s",
                                    "store.config.min.insync.replicas=3", "app.producer.retries=3",
                                    fault("broker_stop", "store/2", 2, 8)});
      count += number(result, "app.failures") == 0 ? 1 : 0;
    }
    return count;
  };
  EXPECT_EQ(survivors("3.6"), 0);
  EXPECT_THAT(survivors("3.7"), between(3, 11));
}

TEST(MinIsr, AboveTheReplicaCountRefusesEveryWriteBefore37) {
  const Overrides four{"store.config.min.insync.replicas=4", "drain=10s"};
  EXPECT_EQ(number(writer(four + Overrides{"store.kafka=3.6"}), "app.delivered"), 0);
  EXPECT_EQ(number(writer(four + Overrides{"store.kafka=3.7"}), "app.delivered"), 6000);
}

TEST(Isr, ShrinksAfterOneToOneAndAHalfLagTimes) {
  for (const int lag : {4, 20}) {
    const Result result = writer(
        {fault("follower_stall", "store/2", 10, 50), fmt::format("store.config.replica.lag.time.max.ms={}000", lag)});
    EXPECT_THAT(times_of(result, "isr_shrink"), ElementsAre(between(10 + lag - 0.1, 10 + 1.5 * lag)));
    EXPECT_THAT(times_of(result, "isr_expand"), ElementsAre(between(50, 51.5)));
    EXPECT_THAT(number(result, "app.latency_max"), between(lag - 0.1, 1.5 * lag + 0.1));
  }
}

TEST(Isr, KeepsASilentFollowerOfAnIdlePartition) {
  const Result result = writer(short_lag + Overrides{"traffic.steps=[{at: 5 s, rate: 0 records/s}]",
                                                     fault("follower_stall", "store/2", 10, 50)});
  EXPECT_THAT(times_of(result, "isr_shrink"), IsEmpty());
}

// In MB/s, where 20 ms between brokers leaves replication as the only limit.
double replication_rate(const Overrides& overrides) {
  const Overrides stretched{"sites.east.rtt=20ms",
                            "duration=20s",
                            "warmup=5s",
                            "drain=0s",
                            "traffic.rate=3MB/s",
                            "app.producer.linger.ms=50",
                            "app.producer.buffer.memory=100000000",
                            "store.topics[changes]={partitions: 2, assignment: [[1, 2, 3], [1, 2, 3]]}"};
  return number(writer(stretched + leader_ack + overrides), "app.throughput") / 1e6;
}

TEST(Followers, GetAWindowEachRoundTripOnEachFetcher) {
  const double window_rate = 1.2 * 0.016384 / 0.02;
  const Overrides narrow{"store.config.replica.socket.receive.buffer.bytes=16384",
                         "store.config.replica.fetch.max.bytes=200000"};
  EXPECT_THAT(replication_rate(narrow) / window_rate, between(0.88, 1.02));
  EXPECT_THAT(replication_rate(narrow + Overrides{"store.config.num.replica.fetchers=2"}) / window_rate,
              between(1.76, 2.04));
  EXPECT_THAT(
      replication_rate(narrow + Overrides{"store.config.replica.socket.receive.buffer.bytes=32768"}) / window_rate,
      between(1.76, 2.04));
}

// Batches hold 16 kB.
TEST(Followers, GetWhatTheFetchLimitsAllowButAlwaysABatch) {
  EXPECT_NEAR(replication_rate({"store.config.replica.fetch.max.bytes=17000"}), 2 * 0.016 / 0.02, 0.08);
  EXPECT_NEAR(replication_rate({"store.config.replica.fetch.response.max.bytes=17000"}), 0.016 / 0.02, 0.04);
  EXPECT_NEAR(replication_rate({"store.config.replica.fetch.max.bytes=1"}), 0.016 / 0.02, 0.04);
}

TEST(Followers, AddTheirFetchWaitOnlyAboveAMinimumOfOneByte) {
  const Overrides slow{"traffic.rate=1records/s", "warmup=2s", "store.config.replica.fetch.wait.max.ms=330"};
  EXPECT_LT(number(writer(slow), "app.latency_max"), 0.01);
  EXPECT_THAT(number(writer(slow + Overrides{"store.config.replica.fetch.min.bytes=100000"}), "app.latency_max"),
              between(0.25, 0.34));
}

// One that hears of a new leader before the leader does is refused.
TEST(Followers, BackOffAfterAnError) {
  for (const double backoff : {1.0, 3.0}) {
    const Result result = writer({"faults.move={kind: leader_change, where: store, at: 5 s, every: 5 s}",
                                  fmt::format("store.config.replica.fetch.backoff.ms={:.0f}", backoff * 1000)});
    EXPECT_THAT(number(result, "app.latency_max"), between(backoff - 0.2, backoff + 0.6));
  }
}

// The old leader took records that the new one never fetched, so it is refused once and then told to truncate.
TEST(Followers, BackOffAgainAfterATruncationFrom40) {
  const auto longest_stall = [](const std::string& version) {
    return number(writer({"store.kafka=" + version, "store.topics.changes.partitions=12", "traffic.rate=1000records/s",
                          "faults.move={kind: leader_change, where: store, at: 3 s, every: 3 s}"}),
                  "app.latency_max");
  };
  EXPECT_THAT(longest_stall("3.9"), between(1, 1.6));
  EXPECT_THAT(longest_stall("4.0"), between(2, 2.6));
}

// Broker 2 takes over all that broker 1 led, so the more there is, the likelier broker 3 is to be ahead of it.
TEST(Followers, BackOffMoreOftenAfterAStopThatMovesManyLeaders) {
  const auto stalls_in_twenty = [](const Overrides& more) {
    int stalls = 0;
    for (int attempt = 1; attempt <= 20; ++attempt) {
      const Overrides stop{seed(attempt),
                           "duration=5s",
                           "costs.metadata_delay=0s",
                           "store.topics.changes.partitions=3",
                           "traffic.rate=1000records/s",
                           fault("broker_stop", "store/1", 2, 5)};
      stalls += number(writer(stop + more), "app.latency_max") > 0.9 ? 1 : 0;
    }
    return stalls;
  };
  const Overrides idle_topic{"store.topics.idle={partitions: 30, replication_factor: 3}"};
  EXPECT_LE(stalls_in_twenty({}), 3);
  EXPECT_GE(stalls_in_twenty(idle_topic), 8);
  EXPECT_EQ(stalls_in_twenty(idle_topic + Overrides{"costs.takeover=0s"}), 0);
}

// It starts connecting at about 7 s. Left alone, the kernel tries again 1, 3, 7 and 15 s into each attempt.
TEST(Followers, ReconnectSoonerWithAShortSocketTimeout) {
  const Overrides cut_off =
      short_lag + Overrides{"duration=80s", "store.config.broker.session.timeout.ms=600000",
                            "store.config.request.timeout.ms=1000", fault("broker_isolate", "store/2", 5, 56)};
  EXPECT_THAT(times_of(writer(cut_off), "isr_expand"), ElementsAre(between(68, 70)));
  EXPECT_THAT(times_of(writer(cut_off + Overrides{"store.config.replica.socket.timeout.ms=1000"}), "isr_expand"),
              ElementsAre(between(56, 58.5)));
}

// The leader comes back alone, below the minimum ISR, so consumers see only what its checkpoint covers.
TEST(Checkpoint, IsTheHighWatermarkOfARestartedLeader) {
  const Overrides faults{"drain=1min",
                         "primary.config.min.insync.replicas=2",
                         fault("worker_stop", "dr/1", 5, 50),
                         fault("broker_crash", "primary/2", 20, 999),
                         fault("broker_crash", "primary/3", 20, 999),
                         fault("broker_crash", "primary/1", 35, 45)};
  const std::string interval = "primary.config.replica.high.watermark.checkpoint.interval.ms=";
  EXPECT_NEAR(number(mirror(faults + Overrides{interval + "5000"}), "dr.delivered"), 2000, 3);
  const Result stale = mirror(faults + Overrides{interval + "86400000"});
  EXPECT_NEAR(number(stale, "dr.delivered"), 500, 20);
  EXPECT_EQ(number(stale, "dr.lost"), 0);
}

TEST(Purgatory, PurgeIntervalsChangeMemoryAndNothingElse) {
  const Result usual = writer({});
  for (const std::string kind : {"fetch", "producer"}) {
    const Result lazy = writer({"store.config." + kind + ".purgatory.purge.interval.requests=1000000"});
    for (const auto& [name, value] : usual.metrics) {
      EXPECT_EQ(metric(lazy, name) == value, name != "store.purgatory_memory_peak") << name;
    }
  }
}

TEST(SizeLimit, RefusesABatchButNeverBlocksReplication) {
  const Overrides large{"drain=10s", "faults.big={kind: large_record, where: traffic, at: 10 s, size: 500 kB}"};
  EXPECT_EQ(number(writer(large + Overrides{"store.config.replica.fetch.max.bytes=1000"}), "app.delivered"), 6001);
  const Result refused = writer(large + Overrides{"store.config.message.max.bytes=400000"});
  EXPECT_THAT(number(refused, "app.first_failure_at"), between(10, 11.1));
}

// The mirror is away from 10 s to 50 s. Then 10 s of records remain, and up to a segment and a check interval more.
TEST(Retention, LosesWhatTheMirrorHasNotRead) {
  const Overrides away{fault("worker_stop", "dr/1", 10, 50), "primary.config.log.retention.check.interval.ms=1000",
                       "primary.config.log.roll.ms=1000", "backup.config.group.initial.rebalance.delay.ms=0"};
  EXPECT_EQ(number(mirror(away), "dr.lost"), 0);
  for (const std::string limit : {"ms=10000", "bytes=1013000"}) {
    const Result result = mirror(away + Overrides{"primary.config.log.retention." + limit});
    // Starting the worker takes up to 3 s.
    EXPECT_THAT(number(result, "dr.lost"), between(2800, 3350)) << limit;
    EXPECT_EQ(number(result, "dr.failures"), 0);
  }
}

// 20 kB/s for 20 s leaves 16 s of records waiting.
TEST(SlowDisk, DelaysWritesUntilItsEndAndNoLonger) {
  EXPECT_NEAR(number(writer({fault("disk_slow", "store/1", 10, 30, "factor: 25000")}), "app.latency_max"), 16, 1);
  const Result halted = writer({"traffic.record_size=50kB", fault("disk_slow", "store/1", 10, 30, "factor: 1000000")});
  EXPECT_NEAR(number(halted, "app.latency_max"), 20, 0.5);
}

TEST(IdleConnections, AreNotThoseOnWhichARequestIsStillArriving) {
  // The record takes 9 s to cross.
  const Result result = mirror({"dr.site=east", "wan.bandwidth=100 kB/s", "backup.config.connections.max.idle.ms=3000",
                                "traffic={into: primary/orders, backlog: 1 record, record_size: 900 kB}", "drain=0s"});
  EXPECT_EQ(number(result, "dr.delivered"), 1);
  EXPECT_EQ(number(result, "dr.batches_retried"), 0);
}

}  // namespace
}  // namespace mirrorlab::runs
