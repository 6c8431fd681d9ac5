#include "tests/models/clients/rig.hpp"

namespace mirrorlab::clients {
namespace {

using testing::Gt;
using testing::Lt;

TEST(Batching, FillsBatchesAndSendsTheLastAfterTheLinger) {
  ProducerRig rig("java-3.9", "linger.ms=200");
  rig.warm_up();
  rig.write(40);
  rig.run_until(2);
  EXPECT_THAT(rig.batch_counts(), ElementsAre(16, 16, 8));
  EXPECT_EQ(rig.attempts[0].size, 61 + 16 * 1009);
  EXPECT_THAT(rig.attempts[1].at, Lt(1.001));
  EXPECT_THAT(rig.attempts[2].at, DoubleNear(1.2, 0.001));
}

TEST(Batching, AFlushEndsTheLinger) {
  ProducerRig rig("java-3.9", "linger.ms=10000");
  rig.at(1, [&rig] { rig.write(); });
  rig.at(2, [&rig] { rig.producer.flush(); });
  rig.run_until(3);
  EXPECT_THAT(rig.acknowledged.at(0).at, between(2, 2.01));
}

TEST(Batching, ABusyConnectionFillsBatchesWithNoLinger) {
  ProducerRig rig("java-3.9", "max.in.flight.requests.per.connection=1");
  rig.warm_up();
  rig.reply_delay = 100ms;
  rig.write_until(1.095, 0.01);
  rig.run_until(2);
  EXPECT_THAT(rig.batch_counts(), ElementsAre(1, 9));
}

std::vector<int> requests_for_four_partitions(std::string_view client, const std::string& keys) {
  ProducerRig rig(client, keys, {.partitions = 4});
  rig.warm_up();
  for (int partition = 0; partition < 4; ++partition) rig.write(10, 1000, partition);
  rig.run_until(2);
  std::vector<int> requests;
  for (const auto& attempt : rig.attempts) requests.push_back(attempt.request - rig.attempts[0].request);
  return requests;
}

TEST(Batching, JavaSharesARequestAmongPartitionsUpToItsLimit) {
  EXPECT_THAT(requests_for_four_partitions("java-3.9", ""), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(requests_for_four_partitions("java-3.9", "max.request.size=25000"), ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(requests_for_four_partitions("librdkafka-2.10", ""), ElementsAre(0, 1, 2, 3));
}

TEST(Batching, LibrdkafkaEndsABatchAtItsCountOrItsSize) {
  for (const char* keys : {"batch.num.messages=10", "batch.size=10200", "message.max.bytes=10200"}) {
    ProducerRig rig("librdkafka-2.10", keys);
    rig.write(25);
    rig.run_until(2);
    EXPECT_THAT(rig.batch_counts(), ElementsAre(10, 10, 5)) << keys;
  }
}

TEST(Batching, TheCompressionEstimateImprovesSlowly) {
  ProducerRig rig("java-3.9", "compression.type=lz4");
  rig.compression_ratio = 4;
  rig.write_until(10, 0.01, 100);
  rig.run_until(11);
  const auto counts = rig.batch_counts();
  EXPECT_EQ(counts.front(), 15);
  EXPECT_THAT(*std::max_element(counts.begin(), counts.begin() + 50), between(18, 20));  // At three quarters.
  EXPECT_EQ(std::ranges::max(counts), 58);  // 57 at 1.05 x a quarter of their size, and one at its whole size.
}

TEST(Batching, ABatchThatCompressedBadlyIsSplit) {
  ProducerRig rig("java-3.9", "compression.type=lz4");
  rig.judge = [](const auto& attempt) { return attempt.size > 20'000 ? Error::message_too_large : Error::none; };
  rig.compression_ratio = 4;
  rig.write_until(5, 0.01, 100);
  rig.run_until(6);
  rig.attempts.clear();
  rig.compression_ratio = 1;
  rig.write(58);
  rig.run_until(7);
  EXPECT_THAT(rig.batch_counts(), ElementsAre(58, 15, 15, 15, 13));
  EXPECT_THAT(rig.failed, IsEmpty());
  EXPECT_TRUE(std::ranges::is_sorted(rig.stored_batches()));
  EXPECT_EQ(rig.producer.records(), 0);
}

TEST(Batching, ABatchSizeAboveTheBrokersLimitIsRebuiltUntilItExpires) {
  ProducerRig rig("java-3.9", "delivery.timeout.ms=1000 request.timeout.ms=1000");
  rig.warm_up();
  rig.reply_delay = 10ms;
  rig.judge = [](const auto& attempt) { return attempt.size > 5000 ? Error::message_too_large : Error::none; };
  rig.write(10);
  rig.run_until(3);
  EXPECT_THAT(rig.batch_counts(), AllOf(SizeIs(Gt(90)), Each(10)));
  EXPECT_THAT(rig.failed.at(0).at, DoubleNear(2, 0.001));
}

TEST(Admission, AnOversizedRecordFailsAtOnce) {
  for (const char* client : {"java-3.9", "librdkafka-2.10"}) {
    ProducerRig rig(client, "");
    rig.write(1, 2'000'000);
    EXPECT_EQ(rig.failed.at(0).error.spent, Budget::request_size) << client;
  }
}

TEST(Admission, JavaReservesAWholeBatchHoweverLittleItHolds) {
  ProducerRig rig("java-3.9", "buffer.memory=32768 max.block.ms=500", {.partitions = 3});
  rig.warm_up();
  rig.reply_delay = 1s;
  for (int partition = 0; partition < 3; ++partition) rig.write(1, 10, partition);
  EXPECT_EQ(rig.producer.records(), 2);
  rig.run_until(3);
  EXPECT_THAT(rig.failed.at(0).at, DoubleNear(1.5, 0.001));
  EXPECT_EQ(rig.failed.at(0).error.spent, Budget::buffer);
  rig.write(2, 10'000);
  EXPECT_EQ(rig.producer.records(), 2);
}

TEST(Admission, ACallerThatGivesUpDoesNotWakeTheSender) {
  ProducerRig rig("java-3.9", "buffer.memory=32768 max.block.ms=3000 request.timeout.ms=5000 retries=0 acks=1",
                  {.partitions = 3});
  rig.warm_up();
  rig.reply_delay = 1min;
  rig.write(1, 10, 0);
  rig.run_until(3);
  rig.write(1, 10, 1);  // The last to wake it, so it sleeps until 8 s.
  rig.run_until(4);
  rig.write(1, 10, 2);
  rig.run_until(20);
  EXPECT_EQ(rig.failed.at(0).error.spent, Budget::buffer);
  EXPECT_THAT(rig.failed.at(0).at, DoubleNear(7, 0.001));
  EXPECT_THAT(rig.failed.at(1).at, DoubleNear(8, 0.001));
}

TEST(Admission, ABlockedCallerEndsTheLingerAndGoesOn) {
  ProducerRig rig("java-3.9", "buffer.memory=16384 linger.ms=10000", {.partitions = 2});
  rig.run_until(1);
  rig.write(1, 10, 0);
  rig.write(1, 10, 1);
  rig.run_until(1.1);
  EXPECT_THAT(rig.acknowledged, SizeIs(1));
  EXPECT_EQ(rig.producer.records_for(1), 1);
}

TEST(Admission, LibrdkafkaCountsPayloadAndMessages) {
  for (const char* keys : {"queue.buffering.max.kbytes=10", "queue.buffering.max.messages=10"}) {
    ProducerRig rig("librdkafka-2.10", keys);
    rig.write(15);
    EXPECT_EQ(rig.producer.footprint(), 10'000) << keys;
    EXPECT_EQ(ProducerRig::records_in(rig.failed), 5) << keys;
    rig.run_until(2);
    EXPECT_EQ(rig.producer.footprint(), 0) << keys;
  }
}

TEST(Acks, NoneSucceedsOnTheWriteAndSeesNoError) {
  for (const char* client : {"java-3.9", "librdkafka-2.10"}) {
    ProducerRig rig(client, "acks=0");
    rig.warm_up();
    rig.refuse_for(Error::not_leader, 10);
    rig.write(100);
    rig.run_until(1.1);
    EXPECT_EQ(ProducerRig::records_in(rig.acknowledged), 100) << client;
    EXPECT_EQ(rig.stored_records(), 0) << client;
  }
}

TEST(Idempotence, LibrdkafkaCountsMessagesInFlight) {
  const auto seconds_for_ten_batches = [](const std::string& keys) {
    ProducerRig rig("librdkafka-2.0", "batch.num.messages=10 max.in.flight=5 " + keys);
    rig.warm_up();
    rig.reply_delay = 200ms;
    rig.write(100);
    rig.run_until(5);
    return rig.acknowledged.at(9).at - 1;
  };
  EXPECT_THAT(seconds_for_ten_batches("enable.idempotence=true"), DoubleNear(2, 0.02));
  EXPECT_THAT(seconds_for_ten_batches(""), DoubleNear(0.4, 0.02));
}

TEST(Idempotence, LibrdkafkaPausesEveryPartitionForANewEpoch) {
  ProducerRig rig("librdkafka-2.10", "enable.idempotence=true linger.ms=0", {.partitions = 2});
  rig.warm_up();
  rig.reply_delay = 200ms;
  rig.refuse_once(Error::message_too_large);
  rig.write();
  rig.at(1.1, [&rig] { rig.write(); });
  rig.at(1.25, [&rig] { rig.write(1, 1000, 1); });
  rig.run_until(3);
  EXPECT_THAT(rig.failed, SizeIs(1));
  EXPECT_THAT(rig.acknowledged, SizeIs(2));
  const auto other = std::ranges::find(rig.attempts, 1, &ScriptedCluster::Attempt::partition);
  EXPECT_THAT(other->at, DoubleNear(1.3, 0.002));
}

TEST(Idempotence, AJavaPartitionInRecoveryHoldsUpItsBroker) {
  ProducerRig rig("java-3.6", "", {.partitions = 2});
  rig.warm_up();
  rig.reply_delay = 200ms;
  rig.refuse_once(Error::not_enough_replicas);
  rig.write(32);
  rig.at(1.35, [&rig] { rig.write(1, 1000, 1); });  // The first retry is in flight from 1.3 s to 1.5 s.
  rig.run_until(3);
  const auto other = std::ranges::find(rig.attempts, 1, &ScriptedCluster::Attempt::partition);
  EXPECT_THAT(other->at, DoubleNear(1.5, 0.005));
}

TEST(Expiry, JavaFailsAWholeBatchAndLibrdkafkaOnlyTheOverdueMessages) {
  const auto failed_records = [](std::string_view client, const std::string& keys, Mode fault) {
    ProducerRig rig(client, "delivery.timeout.ms=30000 batch.size=1000000 linger.ms=0 " + keys);
    rig.warm_up();
    rig.set_mode(0, Mode::down);
    rig.at(1.1, [&rig] { rig.write_until(29, 0.5); });
    rig.at(20, [&rig, fault] { rig.set_mode(0, fault); });
    rig.at(36, [&rig] { rig.set_mode(0, Mode::down); });
    rig.at(36, [&rig] { rig.elect(1); });
    rig.run_until(60);
    EXPECT_EQ(ProducerRig::records_in(rig.failed) + ProducerRig::records_in(rig.acknowledged), 56);
    EXPECT_EQ(rig.stored_records(), ProducerRig::records_in(rig.acknowledged));
    EXPECT_EQ(rig.producer.records(), 0);
    return ProducerRig::records_in(rig.failed);
  };
  EXPECT_EQ(failed_records("java-3.9", "", Mode::down), 56);
  // Two a second, from the first deadline at 31.1 s until the scan that finds the new leader.
  for (const Mode fault : {Mode::down, Mode::silent_to_produce}) {
    for (const char* keys : {"", "enable.idempotence=true"})
      EXPECT_THAT(failed_records("librdkafka-2.10", keys, fault), between(8, 12)) << keys;
  }
}

TEST(Backoff, RecordsHandedOverTogetherWakeTheSenderAsOftenAsSingleOnes) {
  const auto mean_wait = [](Count records_a_call) {
    ProducerRig rig("java-3.9", "retry.backoff.ms=999 max.in.flight.requests.per.connection=1");
    rig.warm_up();
    rig.refuse_for(Error::not_enough_replicas, 100);
    rig.write_until(100, 0.002 * static_cast<double>(records_a_call), records_a_call, 10);
    rig.run_until(100);
    return (rig.attempts.at(100).at - rig.attempts[0].at) / 100;
  };
  EXPECT_THAT(mean_wait(5), DoubleNear(mean_wait(1), 0.015));
}

// Each test below shows a policy on both sides of the release that changed it.

TEST(Profiles, FromJava21ABatchExpiresInFlight) {
  const auto failures = [](std::string_view client) {
    ProducerRig rig(client, "retries=100 request.timeout.ms=1000 delivery.timeout.ms=3000");
    rig.warm_up();
    rig.set_mode(0, Mode::silent_to_produce);
    rig.write();
    rig.run_until(10);
    return rig.failed.size();
  };
  EXPECT_EQ(failures("java-2.0"), 0);
  EXPECT_EQ(failures("java-2.1"), 1);
}

TEST(Profiles, LeaderEpochsKeepStaleMetadataOut) {
  const auto goes_back = [](std::string_view client) {
    ProducerRig rig(client,
                    client.starts_with("java") ? "metadata.max.age.ms=500" : "topic.metadata.refresh.interval.ms=500");
    rig.elect(1);
    rig.warm_up();
    rig.edit_metadata = [](int /*broker*/, kafka::Metadata& metadata) { metadata.partitions[0] = {0, 0}; };
    rig.at(3, [&rig] { rig.write(); });
    rig.run_until(4);
    return rig.attempts.at(0).broker == 0;
  };
  EXPECT_TRUE(goes_back("java-2.1"));
  EXPECT_FALSE(goes_back("java-2.2"));
  EXPECT_TRUE(goes_back("librdkafka-2.0"));
  EXPECT_FALSE(goes_back("librdkafka-2.1"));
}

double cost_of_a_leader_move(std::string_view client, const std::string& keys, bool hints_alone = false) {
  ProducerRig rig(client, keys);
  rig.warm_up();
  rig.run_until(3);
  rig.elect(1);
  rig.gives_hints = hints_alone;
  if (hints_alone) rig.edit_metadata = [](int /*broker*/, kafka::Metadata& told) { told.partitions[0] = {0, 0}; };
  rig.write();
  rig.run_until(8);
  return rig.acknowledged.empty() ? to_seconds(forever) : rig.acknowledged[0].at - 3;
}

TEST(Profiles, FromJava361ANewLeaderSkipsTheBackoff) {
  EXPECT_THAT(cost_of_a_leader_move("java-3.6.0", "retry.backoff.ms=900"), between(0.9, 0.91));
  EXPECT_THAT(cost_of_a_leader_move("java-3.6.1", "retry.backoff.ms=900"), Lt(0.01));
}

TEST(Profiles, HintsFindALeaderThatMetadataDoesNotName) {
  EXPECT_THAT(cost_of_a_leader_move("java-3.6", "", true), Gt(5));
  EXPECT_THAT(cost_of_a_leader_move("java-3.7", "", true), Lt(0.01));
  EXPECT_THAT(cost_of_a_leader_move("librdkafka-2.4", "", true), Gt(5));
  EXPECT_THAT(cost_of_a_leader_move("librdkafka-2.5", "retry.backoff.ms=900", true), between(0.72, 1.01));
}

// The real ones took 310 ms and 112 ms.
TEST(Profiles, FromLibrdkafka23TheLeaderQueryGoesAtOnce) {
  EXPECT_THAT(cost_of_a_leader_move("librdkafka-2.2", ""), between(0.3, 0.32));
  EXPECT_THAT(cost_of_a_leader_move("librdkafka-2.3", ""), between(0.08, 0.13));
}

TEST(Profiles, TheBackoffGrowsFromJava37AndLibrdkafka23) {
  const auto gaps = [](std::string_view client) {
    ProducerRig rig(client, "retries=6");
    rig.warm_up();
    rig.refuse_for(Error::not_enough_replicas, 10);
    rig.write();
    rig.run_until(10);
    return rig.gaps_between_attempts();
  };
  const auto about = [](double nominal) { return between(0.8 * nominal, std::min(1.2 * nominal, 1.0) + 0.001); };
  for (const char* client : {"java-3.6", "librdkafka-2.2"})
    EXPECT_THAT(gaps(client), AllOf(SizeIs(6), Each(DoubleNear(0.1, 0.001)))) << client;
  for (const char* client : {"java-3.7", "librdkafka-2.3"})
    EXPECT_THAT(gaps(client), ElementsAre(about(0.1), about(0.2), about(0.4), about(0.8), about(1), about(1)))
        << client;
}

TEST(Profiles, RebootstrappingFindsBrokersThatMetadataLeftOut) {
  const auto delivers = [](std::string_view client) {
    ProducerRig rig(client, "");
    rig.set_mode(1, Mode::down);
    rig.set_mode(2, Mode::down);
    rig.edit_metadata = [](int broker, kafka::Metadata& told) { told.live = {broker == 0, broker == 1, false}; };
    rig.at(5, [&rig] {
      rig.set_mode(0, Mode::down);
      rig.set_mode(1, Mode::serving);
      rig.elect(1);
      rig.write();
    });
    rig.run_until(40);
    return !rig.acknowledged.empty();
  };
  EXPECT_FALSE(delivers("java-3.9"));
  EXPECT_TRUE(delivers("java-4.0"));
  EXPECT_TRUE(delivers("librdkafka-2.10"));
}

TEST(Profiles, FromLibrdkafka210AReturningBrokerIsDialledAfresh) {
  const auto slowest = [](std::string_view client) {
    double worst = 0;
    for (std::uint64_t seed = 1; seed <= 5; ++seed) {
      ProducerRig rig(client, "", {.seed = seed});
      rig.warm_up();
      rig.set_mode(0, Mode::down);
      rig.edit_metadata = [&rig](int /*broker*/, kafka::Metadata& told) { told.live[0] = rig.now() > 15; };
      rig.at(15, [&rig] { rig.set_mode(0, Mode::serving); });
      rig.write();
      rig.run_until(40);
      worst = std::max(worst, rig.acknowledged.at(0).at - 15);
    }
    return worst;
  };
  EXPECT_THAT(slowest("librdkafka-2.8"), Gt(3));
  EXPECT_THAT(slowest("librdkafka-2.10"), Lt(1.1));
}

TEST(Metadata, RoutineRefreshesDoNotSlowTheNextOne) {
  ProducerRig rig("java-3.9", "metadata.max.age.ms=5000");
  rig.warm_up();
  rig.run_until(50.3);
  rig.elect(1);
  rig.write();
  rig.run_until(52);
  EXPECT_THAT(rig.acknowledged.at(0).at, Lt(50.31));
}

// Whatever the faults and however eager the settings, every record ends one way or the other once all is well again.
TEST(Liveness, EveryRecordIsSettledAfterRandomFaults) {
  const std::vector<std::string> clients{"java-2.0", "java-2.4",       "java-3.6",
                                         "java-4.1", "librdkafka-2.0", "librdkafka-2.10"};
  for (std::uint64_t seed = 1; seed <= 240; ++seed) {
    Random random(seed, "faults");
    const std::string& client = clients[seed % clients.size()];
    const bool java = client.starts_with("java");
    const bool idempotent = random.below(2) == 0;
    std::string keys = idempotent ? "enable.idempotence=true acks=all" : "enable.idempotence=false";
    keys += random.below(2) == 0 ? " retries=2" : " retries=100000";
    keys += random.below(2) == 0 ? " max.in.flight.requests.per.connection=1" : "";
    if (random.below(4) == 0) keys += java ? " retry.backoff.ms=0 reconnect.backoff.ms=0" : " reconnect.backoff.ms=0";
    keys += java ? " request.timeout.ms=1000" : " socket.timeout.ms=1000";
    keys += random.below(2) == 0 ? " delivery.timeout.ms=2000" : "";
    SCOPED_TRACE(testing::Message() << "seed " << seed << ": " << client << " " << keys);

    ProducerRig rig(client, keys, {.partitions = 2, .seed = seed});
    rig.reply_delay = random.below(3) * 40ms;
    for (int step = 0; step < 200; ++step) rig.at(step * 0.05, [&rig, step] { rig.write(2, 1000, step % 2); });
    for (int fault = 0; fault < 5; ++fault) {
      const int broker = random.below(3);
      const double begins = random.between(0.0, 8.0);
      const auto mode = static_cast<Mode>(1 + random.below(3));
      rig.at(begins, [&rig, broker, mode] { rig.set_mode(broker, mode); });
      rig.at(begins + random.between(0.0, 3.0), [&rig, broker] { rig.set_mode(broker, Mode::serving); });
      rig.at(random.between(0.0, 10.0), [&rig, broker, fault] { rig.elect(broker, fault % 2); });
      rig.at(random.between(0.0, 10.0), [&rig] { rig.replies_to_lose = 1; });
    }
    rig.run_until(200);
    ASSERT_EQ(ProducerRig::records_in(rig.acknowledged) + ProducerRig::records_in(rig.failed), 400);
    if (!java) {
      EXPECT_EQ(rig.producer.footprint(), 0);
    }
    EXPECT_GE(rig.stored_records(0) + rig.stored_records(1), ProducerRig::records_in(rig.acknowledged));
    if (idempotent && rig.failed.empty()) {
      EXPECT_EQ(rig.stored_records(0) + rig.stored_records(1), 400);
      EXPECT_TRUE(std::ranges::is_sorted(rig.stored_batches()));
    }
    const Count before = ProducerRig::records_in(rig.acknowledged);
    rig.write();
    rig.run_until(220);
    // Java may spend one more batch on the gap that an earlier one left; nothing was lost, so nothing is fatal.
    if (!java) {
      EXPECT_EQ(ProducerRig::records_in(rig.acknowledged), before + 1);
    }
  }
}

}  // namespace
}  // namespace mirrorlab::clients
