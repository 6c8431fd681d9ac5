#include "tests/scenarios/cdc_support.hpp"

namespace mirrorlab::cdc_test {
namespace {

using testing::DoubleNear;

const Overrides light_load{"traffic.rate=20 records/s"};
const std::vector<std::string> vendor_example{"retries=150", "retry.backoff.ms=300", "enable.idempotence=true"};

// The rules of thumb are retry.backoff.ms x retries > a leader change, and delivery.timeout.ms > an outage.
// Cases 1 to 15 pass them and fail; 16 to 22 break them and survive. Those that need a scripted broker, or a
// fault whose end is exact, are in tests/models/clients.

TEST(RuleOfThumb, Case01CappedBackoff) {
  const std::vector<std::string> keys{"retry.backoff.ms=5000", "retries=10"};
  for (const char* client : {"java-3.7", "java-4.1"})
    EXPECT_THAT(run(producer(client, keys) + stale_leader(20)), FailsAfter(10, 10.1, "NotLeader")) << client;
  for (const char* client : {"java-2.1", "java-3.6"})
    EXPECT_THAT(run(producer(client, keys) + stale_leader(20)), DeliversAll()) << client;
  EXPECT_THAT(run(producer("librdkafka-2.3", keys) + too_few_replicas(20)), FailsAfter(10, 10.2, "Not enough in-sync"));
}

TEST(RuleOfThumb, Case02TheDeliveryTimeoutComesFirst) {
  // Only a queue's head is looked at. Batches without numbers come back in any order, which can delay the oldest.
  for (const auto& [client, in_flight] : {std::pair{"java-2.1", "1"}, {"java-3.6", "5"}, {"java-4.1", "5"}}) {
    const auto limit = std::string("max.in.flight.requests.per.connection=") + in_flight;
    EXPECT_THAT(run(producer(client, {"retry.backoff.ms=1000", "retries=200", limit}) + stale_leader(150) + light_load),
                FailsAfter(119.9, 120.1, "Expiring"))
        << client;
  }
}

TEST(RuleOfThumb, Case03OldQueueExpiry) {
  const auto outcome =
      run(producer("java-2.0", {"retry.backoff.ms=300", "retries=150"}) + leader_replaced("broker_crash", 40));
  EXPECT_THAT(outcome, FailsAfter(30, 30.5, "Expiring"));
  EXPECT_LE(outcome["batches_retried"], 1);
}

TEST(RuleOfThumb, Case04SilentLeaderInJava) {
  for (const char* client : {"java-2.8", "java-4.1"}) {
    const auto setup =
        producer(client, {"delivery.timeout.ms=30000", "linger.ms=0"}) + leader_replaced("broker_freeze", 10);
    const auto outcome = run(setup);
    EXPECT_THAT(outcome, FailsAfter(30, 30.05, "Expiring")) << client;
    EXPECT_THAT(run(setup + Overrides{"capture.producer.request.timeout.ms=5000"}), DeliversAll()) << client;
  }
}

TEST(RuleOfThumb, Case05SilentLeaderInLibrdkafka) {
  for (const char* client : {"librdkafka-2.0", "librdkafka-2.10"}) {
    const auto setup = producer(client, {"request.timeout.ms=1000", "message.timeout.ms=6000"}) +
                       leader_replaced("broker_freeze", 0.5);
    for (int seed = 1; seed <= 5; ++seed) {
      const auto outcome = run(setup, seed);
      EXPECT_THAT(outcome, FailsAfter(5.99, 7.01, "Message timed out")) << client;  // At the next scan.
      EXPECT_THAT(run(setup + Overrides{"capture.producer.socket.timeout.ms=1500"}, seed), DeliversAll()) << client;
    }
  }
}

TEST(RuleOfThumb, Case09BackoffOverflow) {
  const std::vector<std::string> keys{"retry.backoff.ms=1000", "retries=60"};
  EXPECT_THAT(run(producer("librdkafka-2.3", keys) + too_few_replicas(50)),
              FailsAfter(45.5, 46.5, "after 61 attempts"));
  EXPECT_THAT(run(producer("librdkafka-2.0", keys) + too_few_replicas(50)), DeliversAll());
}

TEST(RuleOfThumb, Case10TheBufferFills) {
  EXPECT_THAT(run(producer("java-3.9") + stale_leader(90) + Overrides{"traffic.rate=10 MB/s"}),
              FailsAfter(63.2, 63.5, "BufferExhaustedException"));
}

TEST(RuleOfThumb, Case11TheQueueFills) {
  const Overrides load{"traffic.rate=10000 records/s", "traffic.record_size=100 B"};
  for (const char* client : {"librdkafka-2.0", "librdkafka-2.10"})
    EXPECT_THAT(run(producer(client) + stale_leader(30) + load), FailsAfter(9.95, 10.05, "Queue full")) << client;
  EXPECT_THAT(run(producer("librdkafka-2.10") + stale_leader(30) + load + Overrides{"capture.queue_full=wait"}),
              DeliversAll());
}

TEST(RuleOfThumb, Case15LeaderOnlyAcksLoseRecords) {
  const Overrides stalls{"faults.second={kind: follower_stall, where: kafka/2, at: 1 s, for: 2 s}",
                         "faults.third={kind: follower_stall, where: kafka/3, at: 1 s, for: 2 s}"};
  for (const char* client : {"java-3.9", "librdkafka-2.10"}) {
    const auto outcome = run(producer(client, {"acks=1"}) + leader_replaced("broker_crash", 3) + stalls);
    EXPECT_EQ(outcome["failures"], 0) << client;
    EXPECT_THAT(outcome["lost"], between(195, 200)) << client;
  }
}

TEST(RuleOfThumb, Case16NotLeaderIsFreeInLibrdkafka) {
  for (const char* client : {"librdkafka-2.0", "librdkafka-2.10"})
    EXPECT_THAT(run(producer(client, {"retries=0"}) + stale_leader(1)), DeliversAll()) << client;
  EXPECT_THAT(run(producer("java-3.9", {"retries=0"}) + stale_leader(1)), FailsAfter(0, 0.02, "after 1 attempt"));
}

TEST(RuleOfThumb, Case17ADeadLeaderCostsAtMostOneRetry) {
  const auto idle = leader_replaced("broker_crash", 20, fault_begins + 0.005);
  const auto in_flight = leader_replaced("broker_crash", 20, fault_begins + 0.0002);
  for (const char* client : {"java-2.1", "java-3.9"}) {
    const auto outcome = run(producer(client, {"retries=1"}) + in_flight);
    EXPECT_THAT(outcome, DeliversAll()) << client;
    EXPECT_EQ(outcome["batches_retried"], 1) << client;
  }
  for (const char* client : {"librdkafka-2.0", "librdkafka-2.10"}) {
    const auto no_retries = producer(client, {"retries=0", "linger.ms=0"});
    EXPECT_THAT(run(no_retries + idle), DeliversAll()) << client;
    EXPECT_THAT(run(no_retries + in_flight), FailsAfter(0, 0.01, "transport failure")) << client;
  }
}

TEST(RuleOfThumb, Case18ALeaderlessPartitionCostsNoRetry) {
  // The only replica stops before the first record, so the producer's first metadata names no leader.
  const auto offline = fault("kind: broker_stop, where: kafka/1, for: 4 s", 5, 0) +
                       Overrides{"kafka.topics.changes.replication_factor=1",
                                 "faults.late={kind: worker_crash, where: capture/1, at: 0 s, for: 1 s}"};
  for (const char* client : {"librdkafka-2.0", "librdkafka-2.10", "java-3.9"}) {
    const auto outcome = run(producer(client, {"retries=0"}) + offline);
    EXPECT_THAT(outcome, DeliversAll()) << client;
    EXPECT_GT(outcome["latency_max"], 3.9) << client;
  }
}

TEST(RuleOfThumb, Case19ExponentialGrowth) {
  for (int seed = 1; seed <= 5; ++seed) {
    EXPECT_THAT(run(producer("java-3.7", {"retries=10"}) + stale_leader(5), seed), DeliversAll());
    EXPECT_THAT(run(producer("java-3.7", {"retries=10"}) + stale_leader(9), seed), FailsAfter(6, 7.8, "NotLeader"));
  }
  for (const char* client : {"java-2.1", "java-3.6"})
    EXPECT_THAT(run(producer(client, {"retries=10"}) + stale_leader(5)), FailsAfter(1, 1.05, "NotLeader")) << client;
}

TEST(RuleOfThumb, Case20TheVendorsExample) {
  const auto after = [](const char* client, double lasts) {
    return run(producer(client, vendor_example) + too_few_replicas(lasts) + light_load);
  };
  EXPECT_THAT(after("java-2.1", 100), FailsAfter(45, 45.3, "NotEnoughReplicas"));
  EXPECT_THAT(after("java-3.6", 100), FailsAfter(45, 45.3, "NotEnoughReplicas"));
  EXPECT_THAT(after("java-3.7", 100), DeliversAll());
  EXPECT_THAT(after("java-3.7", 130), FailsAfter(120, 120.1, "Expiring"));
  // The real ones gave up at 45.2 s and 121.0 s.
  EXPECT_THAT(after("librdkafka-2.0", 130), FailsAfter(45, 45.4, "Not enough in-sync"));
  EXPECT_THAT(after("librdkafka-2.10", 130), FailsAfter(120, 122, "Not enough in-sync"));
}

TEST(RuleOfThumb, Case21RoundTripsOutlastTheFormula) {
  const auto setup = producer("java-2.8", {"retries=10", "acks=all"}) + too_few_replicas(2);
  EXPECT_THAT(run(setup + round_trip(150)), DeliversAll());
  EXPECT_THAT(run(setup), FailsAfter(1, 1.1, "NotEnoughReplicas"));
}

TEST(RuleOfThumb, Case22TimeoutsAddToTheBudget) {
  const auto pause = fault("kind: broker_freeze, where: kafka/1, for: 50 s", 50) +
                     Overrides{"kafka.config.broker.session.timeout.ms=90000"};
  for (const char* client : {"java-2.1", "java-3.9"}) {
    const auto outcome = run(producer(client, {"retries=2"}) + pause);
    EXPECT_THAT(outcome, DeliversAll()) << client;
    EXPECT_THAT(outcome["latency_max"], between(49.9, 50.5)) << client;
    EXPECT_THAT(outcome["batches_retried"], between(1, 5)) << client;  // One each for those in flight.
  }
}

// What IBM's engine does, given how its bookmark is taken to work. Case 5 is in tests/models/clients.

TEST(Cdc, Case1ConstantBackoff) {
  EXPECT_THAT(run(producer("java-3.6", vendor_example) + stale_leader(30)), DeliversAll());
  EXPECT_THAT(run(producer("java-3.6", vendor_example) + stale_leader(60)), FailsAfter(45, 45.2, "151 attempts"));
}

TEST(Cdc, Case2TheSameFileOnANewClient) {
  const auto setup = producer("java-3.9", vendor_example) + light_load;
  EXPECT_THAT(run(setup + stale_leader(60)), DeliversAll());
  EXPECT_THAT(run(setup + stale_leader(130)), FailsAfter(120, 120.1, "Expiring"));
  EXPECT_THAT(run(setup + stale_leader(130) + Overrides{"capture.producer.retries=100000"}),
              FailsAfter(120, 120.1, "Expiring"));
  EXPECT_THAT(run(producer("java-3.9", {"retry.backoff.ms=300", "delivery.timeout.ms=180000"}) + light_load +
                  stale_leader(130)),
              DeliversAll());
}

TEST(Cdc, Case3NoRetriesAndNoRestart) {
  for (const int seconds : {20, 50}) {
    const auto outcome = run(producer("java-3.9", {"retries=0"}) + stale_leader(0.1) +
                             Overrides{fmt::format("duration={} s", seconds), "drain=0 s"});
    EXPECT_THAT(outcome, FailsAfter(0, 0.02, "NotLeader"));
    EXPECT_EQ(outcome["restarts"], 0);
    EXPECT_THAT(outcome["rpo_max"], DoubleNear(seconds - fault_begins, 0.02));
    EXPECT_THAT(outcome["lag_growth"], DoubleNear(200, 1));
  }
}

TEST(Cdc, Case4ALostAcknowledgement) {
  // One tick writes 100 records at 2.01 s. They arrive at 2.06 s, and the link is cut under their reply.
  const Overrides one_batch{"traffic.rate=0 records/s", "traffic.record_size=100 B",
                            "traffic.steps=[{at: 1 s, rate: 100 records/s}, {at: 1.01 s, rate: 0 records/s}, "
                            "{at: 2 s, rate: 10000 records/s}, {at: 2.01 s, rate: 0 records/s}]"};
  const auto setup = producer("java-3.9", {"max.in.flight.requests.per.connection=1", "request.timeout.ms=1000"}) +
                     round_trip(100) + one_batch + fault("kind: link_cut, where: wan, for: 2 s", 5, 2.08);
  for (const bool idempotent : {false, true}) {
    const auto outcome = run(setup + Overrides{fmt::format("capture.producer.enable.idempotence={}", idempotent)});
    EXPECT_THAT(outcome, DeliversAll());
    EXPECT_EQ(outcome["batches_retried"], 1);
    EXPECT_EQ(outcome["duplicated"], idempotent ? 0 : 100);
  }
}

TEST(Cdc, Case6InFlightBoundsThroughput) {
  const auto throughput = [](int in_flight, const Overrides& more) {
    return run(producer("java-3.9", {fmt::format("max.in.flight.requests.per.connection={}", in_flight)}) +
               round_trip(50) + Overrides{"traffic.rate=3 MB/s", "warmup=2 s"} + more)["throughput"];
  };
  // A batch of 16,384 bytes holds 16,000 of payload, and the brokers add a little to the round trip.
  EXPECT_THAT(throughput(1, {}), between(0.95 * 327'680, 327'680));
  EXPECT_THAT(throughput(5, {}), between(0.95 * 1'638'400, 1'638'400));
  EXPECT_THAT(throughput(1, {"kafka.topics.changes.count=5", "capture.to=kafka/changes-*"}),
              between(0.95 * 1'638'400, 1'638'400));
}

TEST(Cdc, Case7ARestartResendsFromTheBookmark) {
  // The load pauses after 10,000 records while the bookmark is saved, and the crash comes 2,500 records later.
  const Overrides load{"traffic.rate=1000 records/s", "capture.bookmark_interval=13 s",
                       "traffic.steps=[{at: 10 s, rate: 0 records/s}, {at: 14 s, rate: 1000 records/s}]"};
  for (const char* idempotence : {"enable.idempotence=true", "enable.idempotence=false"}) {
    const auto outcome = run(producer("java-3.9", {idempotence}) + load +
                             fault("kind: worker_crash, where: capture/1, for: 1 s", 1, 16.505));
    EXPECT_THAT(outcome, DeliversAll());
    EXPECT_EQ(outcome["duplicated"], 2500);
  }
}

TEST(Cdc, Case8AStuckTopicDuplicatesTheHealthyOne) {
  const auto outcome =
      run(producer("java-3.6", vendor_example) +
          Overrides{"kafka.topics.changes.count=2", "capture.to=kafka/changes-*", "capture.restart_after=10 s",
                    "traffic.rate=2000 records/s", "traffic.record_size=100 B"} +
          fault("kind: leader_change, where: kafka/changes-1, propagation: 50 s", 60));
  EXPECT_THAT(outcome, FailsAfter(45, 45.2, "NotLeader"));
  EXPECT_EQ(outcome["delivered"], outcome["produced"]);
  const auto verdicts = judge({{"capture.topics[changes-1].duplicated", {}, 0, 20},
                               {"capture.topics[changes-2].duplicated", {}, 45'000, 45'200}},
                              outcome.result);
  for (const Verdict& verdict : verdicts)
    EXPECT_TRUE(verdict.met) << verdict.expectation.metric << " is " << number_in(verdict.actual).value_or(NAN);
}

TEST(Cdc, Case9LeaderOnlyAcksLoseWhatTheBookmarkHasPassed) {
  const auto crash = leader_replaced("broker_crash", 3, 4.505) +
                     Overrides{"faults.second={kind: follower_stall, where: kafka/2, at: 2.005 s, for: 3 s}",
                               "faults.third={kind: follower_stall, where: kafka/3, at: 2.005 s, for: 3 s}"};
  const auto leader_only = run(producer("java-3.9", {"acks=1"}) + crash);
  EXPECT_THAT(leader_only["lost"], between(498, 500));  // A fetch that was already waiting still copies one tick.
  EXPECT_EQ(leader_only["failures"], 0);
  EXPECT_EQ(leader_only["pending"], 0);
  EXPECT_THAT(run(producer("java-3.9", {"acks=all"}) + crash), DeliversAll());
}

TEST(Cdc, AFailedSubscriptionSavesNoLastBookmark) {
  const auto outcome = run(producer("java-3.9", {"retries=0"}) + stale_leader(1) +
                           Overrides{"capture.bookmark_interval=1 min", "capture.restart_after=2 s"});
  EXPECT_EQ(outcome["restarts"], 1);
  EXPECT_THAT(outcome["duplicated"], between(398, 400));
  EXPECT_EQ(outcome["delivered"], outcome["produced"]);
}

}  // namespace
}  // namespace mirrorlab::cdc_test
