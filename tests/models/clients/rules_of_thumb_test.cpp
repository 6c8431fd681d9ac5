// Where the rules of thumb break: the cases, and the claims, that no fault kind expresses exactly. The others are in
// tests/scenarios/cdc_test.cpp. Each fault begins at 1 s, as a record is sent.

#include "models/clients/backoff.hpp"
#include "tests/models/clients/rig.hpp"

namespace mirrorlab::clients {
namespace {

void refuse_a_record(ProducerRig& rig, Error error, double seconds) {
  rig.warm_up();
  rig.refuse_for(error, seconds);
  rig.write();
  rig.run_until(seconds + 10);
}

TEST(RuleOfThumb, Case06ReconnectBackoffOutlastsTheOutage) {
  const auto outage = [](ProducerRig& rig, double seconds) {
    rig.warm_up();
    rig.set_mode(0, Mode::down);
    rig.at(1 + seconds, [&rig] { rig.set_mode(0, Mode::serving); });
    rig.at(1.01, [&rig] { rig.write(); });
    rig.run_until(30);
  };
  int failures = 0;
  int slow = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    ProducerRig rig("librdkafka-2.0", "message.timeout.ms=8000", {.seed = seed});
    outage(rig, 7);
    failures += std::ssize(rig.failed);

    ProducerRig capped("librdkafka-2.0", "message.timeout.ms=8000 reconnect.backoff.max.ms=500", {.seed = seed});
    outage(capped, 7);
    EXPECT_THAT(capped.acknowledged.at(0).at - 1, between(7, 7.51));

    ProducerRig brief("librdkafka-2.0", "", {.seed = seed});
    outage(brief, 3);
    slow += brief.acknowledged.at(0).at - 1 > 6 ? 1 : 0;
  }
  // It depends on the jitter. The real one failed in 5 runs of 5, and took 9.1 to 11.5 s over the 3 s outage.
  EXPECT_THAT(failures, between(24, 39));
  EXPECT_GE(slow, 36);
}

TEST(RuleOfThumb, Case07TheSkippedBackoffSpendsTheOnlyRetry) {
  const auto hand_over = [](ProducerRig& rig) {
    rig.warm_up();
    rig.gives_hints = true;
    rig.elect(1);
    rig.refuse_for(Error::not_leader, 0.5);
    rig.write();
    rig.run_until(5);
  };
  ProducerRig hinted("java-3.7", "retry.backoff.ms=1000 retries=1");
  hand_over(hinted);
  EXPECT_THAT(hinted.failed.at(0).at, between(1, 1.01));
  EXPECT_EQ(hinted.attempts.at(1).broker, 1);

  ProducerRig patient("java-3.6.0", "retry.backoff.ms=1000 retries=1");
  hand_over(patient);
  EXPECT_THAT(patient.acknowledged.at(0).at, between(2, 2.01));
}

TEST(RuleOfThumb, Case08Jitter) {
  Random random(1, "draws");
  int short_draws = 0;
  for (int draw = 0; draw < 10'000; ++draw) {
    const Duration wait = java_backoff(900ms, 1s, 0, draw_jitter(random));
    ASSERT_THAT(to_seconds(wait), between(0.72, 1));
    short_draws += wait < 850ms ? 1 : 0;
  }
  EXPECT_THAT(short_draws, between(3450, 3750));

  int idle_failures = 0;
  int busy_failures = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    ProducerRig idle("java-3.7", "retry.backoff.ms=900 retries=1", {.seed = seed});
    refuse_a_record(idle, Error::not_enough_replicas, 0.85);
    idle_failures += idle.failed.empty() ? 0 : 1;

    ProducerRig busy("java-3.7", "retry.backoff.ms=900 retries=1", {.seed = seed});
    busy.at(1.01, [&busy] { busy.write_until(2, 0.01, 50, 100); });
    refuse_a_record(busy, Error::not_enough_replicas, 0.85);
    busy_failures += busy.failed.empty() ? 0 : 1;
  }
  // Even an idle sender draws again when it wakes and when it drains, so it fails less often than one draw would.
  EXPECT_LE(idle_failures, 14);
  EXPECT_GE(busy_failures, 39);
}

TEST(RuleOfThumb, Case09FourteenWaitsAreZero) {
  ProducerRig rig("librdkafka-2.3", "retry.backoff.ms=1000 retries=60");
  refuse_a_record(rig, Error::not_enough_replicas, 50);
  EXPECT_THAT(rig.attempts, SizeIs(61));
  EXPECT_EQ(std::ranges::count_if(rig.gaps_between_attempts(), [](double gap) { return gap < 0.01; }), 14);
}

TEST(RuleOfThumb, Case10MemoryIsGoneLongBeforeTheSendFails) {
  ProducerRig rig("java-3.9", "");
  rig.warm_up();
  rig.refuse_for(Error::not_leader, 90);
  rig.write_until(5, 0.01, 100);
  rig.run_until(1 + 3.2);
  EXPECT_LT(rig.producer.footprint(), 32 * MiB);
  rig.run_until(1 + 3.4);
  EXPECT_EQ(rig.producer.footprint(), 32 * MiB);
  rig.run_until(70);
  EXPECT_THAT(rig.failed.at(0).at - 1, between(63.2, 63.4));
}

TEST(RuleOfThumb, Case12TheClockWasAlreadyRunning) {
  ProducerRig rig("java-3.9", "delivery.timeout.ms=30000 request.timeout.ms=10000 linger.ms=0");
  rig.warm_up();
  // A batch a record, served as fast as they come, behind 8 s of them.
  rig.service_time = 100ms;
  rig.write(80, 16'000);
  rig.write_until(45, 0.1, 1, 16'000);
  rig.at(20, [&rig] { rig.refuse_for(Error::not_leader, 25); });
  rig.run_until(45);
  EXPECT_THAT(rig.failed.at(0).at - 20, DoubleNear(22, 0.6));
  EXPECT_EQ(rig.failed.at(0).error.spent, Budget::delivery_timeout);
}

TEST(RuleOfThumb, Case13TheErrorIsNotRetried) {
  const auto refuse_ten = [](ProducerRig& rig) {
    rig.warm_up();
    rig.refuse_once(Error::message_too_large);
    rig.write(10);
    rig.run_until(2);
  };
  ProducerRig librdkafka("librdkafka-2.10", "retries=150");
  refuse_ten(librdkafka);
  EXPECT_THAT(librdkafka.batch_counts(), ElementsAre(10));
  EXPECT_EQ(ProducerRig::records_in(librdkafka.failed), 10);
  EXPECT_THAT(librdkafka.failed.at(0).at, between(1, 1.01));

  ProducerRig java("java-3.9", "retries=0");
  refuse_ten(java);
  EXPECT_THAT(java.events(), HasSubstr("splitting and retrying"));
  EXPECT_EQ(ProducerRig::records_in(java.acknowledged), 10);
}

void lose_an_acknowledged_batch(ProducerRig& rig) {
  rig.warm_up();
  rig.write();
  rig.at(2, [&rig] {
    rig.partitions[0].log.clear();
    rig.partitions[0].history.truncate(0);
    rig.partitions[0].history.add({0, 0, 0}, 1, 1);
    rig.write();
  });
  rig.at(3, [&rig] { rig.write(); });
  rig.run_until(4);
}

TEST(RuleOfThumb, Case14AcknowledgedDataWasLost) {
  for (const char* client : {"librdkafka-2.0", "librdkafka-2.10"}) {
    ProducerRig rig(client, "enable.idempotence=true");
    lose_an_acknowledged_batch(rig);
    ASSERT_THAT(rig.failed, SizeIs(2)) << client;
    EXPECT_THAT(rig.failed[1].error.text, HasSubstr("Fatal error"));
    EXPECT_THAT(rig.stored_batches(), IsEmpty());
  }
  for (const char* client : {"java-2.5", "java-4.1"}) {
    ProducerRig rig(client, "enable.idempotence=true");
    lose_an_acknowledged_batch(rig);
    EXPECT_THAT(rig.failed, IsEmpty()) << client;
    EXPECT_THAT(rig.acknowledged, SizeIs(3));
    EXPECT_THAT(rig.stored_batches(), ElementsAre(2, 3));
  }
  ProducerRig older("java-2.4", "enable.idempotence=true");
  lose_an_acknowledged_batch(older);
  EXPECT_THAT(older.failed.at(0).error.text, HasSubstr("OutOfOrderSequenceException"));
  EXPECT_THAT(older.stored_batches(), ElementsAre(3));
}

// Three batches, numbered from 1, of which the first is refused once.
std::vector<std::int64_t> order_stored(std::string_view client, const std::string& keys) {
  ProducerRig rig(client, keys + " batch.size=1100");
  rig.warm_up();
  rig.refuse_once(Error::not_enough_replicas);
  rig.write(3);
  rig.run_until(3);
  return rig.stored_batches();
}

TEST(RuleOfThumb, Case15DeliveredButWrong) {
  EXPECT_THAT(order_stored("java-3.9", "enable.idempotence=false"), ElementsAre(2, 3, 1));
  EXPECT_THAT(order_stored("librdkafka-2.0", "max.in.flight=1 linger.ms=0"), ElementsAre(2, 1, 3));
  for (const char* client : {"java-3.9", "librdkafka-2.10"}) {
    ProducerRig rig(client, "enable.idempotence=false");
    rig.warm_up();
    rig.replies_to_lose = 1;
    rig.write();
    rig.run_until(3);
    EXPECT_THAT(rig.stored_batches(), ElementsAre(1, 1)) << client;
  }
}

TEST(RuleOfThumb, Case16FreeRetriesKeepTheirPace) {
  ProducerRig rig("librdkafka-2.0", "retries=0");
  refuse_a_record(rig, Error::not_leader, 1);
  EXPECT_THAT(rig.attempts, SizeIs(11));
  EXPECT_THAT(rig.acknowledged.at(0).at - 1, between(1, 1.02));

  ProducerRig newer("librdkafka-2.10", "retries=0");
  refuse_a_record(newer, Error::not_leader, 5);
  EXPECT_THAT(newer.gaps_between_attempts(), Each(between(0.08, 0.121)));
}

TEST(RuleOfThumb, Case18NoLeaderCostsNothing) {
  for (const char* client : {"librdkafka-2.0", "librdkafka-2.10", "java-2.8", "java-3.9"}) {
    ProducerRig rig(client, "retries=0");
    rig.elect(kafka::no_broker);
    rig.at(1, [&rig] { rig.write(); });
    rig.at(4, [&rig] { rig.elect(1); });
    rig.run_until(6);
    EXPECT_THAT(rig.attempts, SizeIs(1)) << client;
    EXPECT_THAT(rig.acknowledged.at(0).at - 1, between(3, 4.01)) << client;
  }
  ProducerRig unaware("java-3.9", "retries=0");
  unaware.warm_up();
  unaware.elect(kafka::no_broker);
  unaware.write();
  unaware.run_until(2);
  EXPECT_THAT(unaware.failed, SizeIs(1));
}

TEST(RuleOfThumb, Case19SevenWaitsOfLibrdkafka) {
  const auto waits = [](std::string_view client) {
    ProducerRig rig(client, "retries=7");
    refuse_a_record(rig, Error::not_enough_replicas, 10);
    return rig.attempts.at(7).at - rig.attempts.at(0).at;
  };
  EXPECT_THAT(waits("librdkafka-2.0"), DoubleNear(0.7, 0.01));
  EXPECT_THAT(waits("librdkafka-2.10"), DoubleNear(4.5, 0.3));  // The real one took 4.6 s.
}

TEST(RuleOfThumb, Case21RoundTripsAddToTheBudget) {
  ProducerRig rig("java-2.8", "retries=10");
  rig.warm_up();
  rig.reply_delay = 150ms;
  rig.refuse_for(Error::not_enough_replicas, 2.4);
  rig.write();
  rig.run_until(5);
  EXPECT_THAT(rig.attempts, SizeIs(11));
  EXPECT_THAT(rig.attempts.back().at - 1, DoubleNear(2.5, 0.01));
  EXPECT_THAT(rig.acknowledged, SizeIs(1));
}

TEST(Cdc, Case5OrderAfterOneFailure) {
  EXPECT_THAT(order_stored("java-3.9", "enable.idempotence=false"), ElementsAre(2, 3, 1));
  EXPECT_THAT(order_stored("java-3.9", "enable.idempotence=false max.in.flight.requests.per.connection=1"),
              ElementsAre(1, 2, 3));
  EXPECT_THAT(order_stored("java-3.9", "enable.idempotence=true"), ElementsAre(1, 2, 3));
  EXPECT_THAT(order_stored("librdkafka-2.10", "enable.idempotence=true"), ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace mirrorlab::clients
