#include "models/clients/consumer.hpp"

#include "tests/models/clients/rig.hpp"

namespace mirrorlab::clients {
namespace {

using testing::Lt;

// An application that polls by hand, or all the time once told to follow.
class ConsumerRig : public ScriptedCluster {
 public:
  ConsumerRig(std::string_view client, const std::string& keys, const std::vector<Offset>& ends,
              std::optional<Offset> position = 0)
      : ScriptedCluster(static_cast<int>(ends.size()), 1),
        config_(configure(settings::resolve_consumer, client, keys)),
        consumer(placement(), config_, assignment(ends, position), [this] {
          if (a_record_) at(now(), [this] { follow(*a_record_); });
        }) {}

  Count poll() {
    std::vector<kafka::Piece> pieces;
    consumer.poll(pieces);
    Count count = 0;
    for (const kafka::Piece& piece : pieces) count += piece.count();
    read.insert(read.end(), pieces.begin(), pieces.end());
    total += count;
    if (count > 0) last_read_at = now();
    return count;
  }
  void follow(double seconds_a_record = 0) {
    a_record_ = seconds_a_record;
    if (const Count count = poll(); count > 0)
      at(now() + static_cast<double>(count) * seconds_a_record, [this, seconds_a_record] { follow(seconds_a_record); });
  }

  std::vector<kafka::Piece> read;
  Count total = 0;
  double last_read_at = 0;

 private:
  std::vector<Consumer::Assigned> assignment(const std::vector<Offset>& ends, std::optional<Offset> position) {
    std::vector<Consumer::Assigned> assigned;
    for (int index = 0; index < std::ssize(ends); ++index) {
      partitions[index].end = ends[index];
      assigned.push_back({index, "t-" + std::to_string(index), position});
    }
    return assigned;
  }

  settings::ConsumerConfig config_;
  std::optional<double> a_record_;

 public:
  Consumer consumer;
};

TEST(Consumer, MaxPollRecordsSlicesWhatWasFetched) {
  ConsumerRig rig("java-3.9", "max.poll.records=400 max.partition.fetch.bytes=1000000", {5000});
  EXPECT_EQ(rig.poll(), 0);
  rig.run_until(1);
  EXPECT_EQ(rig.consumer.footprint(), 1'000'000);
  EXPECT_EQ(rig.poll(), 400);
  EXPECT_EQ(rig.poll(), 400);
  rig.run_until(2);
  EXPECT_THAT(rig.fetches, SizeIs(1));
  EXPECT_EQ(rig.poll(), 200);
  rig.run_until(3);
  EXPECT_EQ(rig.fetches.at(1).request.parts.at(0).offset, 1000);
  EXPECT_THAT(rig.fetches, SizeIs(2));
}

TEST(Consumer, FromJava40ABrokerWaitsUntilAllItsPartitionsAreRead) {
  const auto fetches_after_one_partition = [](std::string_view client) {
    ConsumerRig rig(client, "max.poll.records=10", {10, 10});
    rig.poll();
    rig.run_until(1);
    rig.poll();
    rig.run_until(1.1);
    return rig.fetches.size();
  };
  EXPECT_EQ(fetches_after_one_partition("java-3.9"), 2);
  EXPECT_EQ(fetches_after_one_partition("java-4.0"), 1);
}

TEST(Consumer, PartitionsTakeTurnsInAFullResponse) {
  ConsumerRig rig("java-3.9", "fetch.max.bytes=10000", {20, 20, 20});
  rig.follow();
  rig.run_until(1);
  std::vector<int> order;
  for (const kafka::Piece& piece : rig.read) order.push_back(piece.source);
  EXPECT_THAT(order, ElementsAre(0, 1, 2, 0, 1, 2));
}

TEST(Consumer, OneFetchARoundTripBoundsItsRate) {
  ConsumerRig rig("java-3.9", "max.partition.fetch.bytes=10000", {100'000});
  rig.follow();
  rig.reply_delay = 100ms;
  rig.run_until(1);
  const Count before = rig.total;
  rig.run_until(11);
  EXPECT_THAT(rig.total - before, between(990, 1000));
}

TEST(Consumer, WaitsForMinBytesOrTheLongestWait) {
  ConsumerRig rig("java-3.9", "fetch.min.bytes=5000 fetch.max.wait.ms=2000", {1});
  rig.follow();
  rig.run_until(3);
  EXPECT_THAT(rig.last_read_at, between(2, 2.01));
  rig.partitions[0].end += 5;
  rig.run_until(4);
  EXPECT_THAT(rig.last_read_at, between(3, 3.01));
}

TEST(Consumer, StartsAndResetsByItsPolicy) {
  for (const auto& position : {std::optional<Offset>{}, std::optional<Offset>{10}}) {
    const auto records_read = [&](const std::string& policy, std::string_view event) {
      ConsumerRig rig("java-3.9", "auto.offset.reset=" + policy, {100}, position);
      rig.partitions[0].start = 40;
      rig.follow();
      rig.at(1, [&rig] { rig.partitions[0].end += 5; });
      rig.run_until(2);
      EXPECT_THAT(rig.events(), HasSubstr(std::string(event)));
      return rig.total;
    };
    EXPECT_EQ(records_read("earliest", position ? "30 records skipped" : ""), 65);
    EXPECT_EQ(records_read("latest", position ? "90 records skipped" : "60 records skipped"), 5);
    EXPECT_EQ(records_read("none", position ? "OffsetOutOfRangeException" : "NoOffsetForPartitionException"), 0);
  }
}

// The log loses its last 40 records, and grows back past the consumer's position.
TEST(Consumer, RewindsAfterTruncationFromJava23AndLibrdkafka21) {
  const auto records_read = [](std::string_view client) {
    ConsumerRig rig(client, "", {100});
    rig.follow();
    rig.run_until(1);
    rig.partitions[0].truncated = {0, 60};
    rig.partitions[0].end = 120;
    rig.elect(1);
    rig.run_until(5);
    return rig.total;
  };
  EXPECT_EQ(records_read("java-2.2"), 120);
  EXPECT_EQ(records_read("java-2.3"), 160);
  EXPECT_EQ(records_read("librdkafka-2.0"), 120);
  EXPECT_EQ(records_read("librdkafka-2.1"), 160);
}

TEST(Consumer, LibrdkafkaPausesAfterAnErrorUntil210FindsANewLeader) {
  const auto delay = [](std::string_view client) {
    ConsumerRig rig(client, "", {0});
    rig.follow();
    rig.run_until(1.2);
    rig.elect(1);
    rig.partitions[0].end = 1;
    rig.run_until(5);
    return rig.last_read_at - 1.2;
  };
  EXPECT_THAT(delay("java-3.9"), between(0, 0.02));
  EXPECT_THAT(delay("librdkafka-2.8"), between(0.5, 0.52));
  EXPECT_THAT(delay("librdkafka-2.10"), between(0, 0.02));
}

TEST(Consumer, LibrdkafkaFetchesUnaskedUntilItsQueueIsFull) {
  ConsumerRig rig("librdkafka-2.10", "queued.min.messages=50 max.partition.fetch.bytes=20000", {600});
  rig.run_until(5);
  EXPECT_EQ(rig.consumer.buffered_of(0), 60);
}

// The real one took 5.1 to 6.0 s, and 0.7 s with the short back-off or the default limits.
TEST(Consumer, AFullQueueStallsLibrdkafka) {
  const auto seconds = [](std::string_view client, const std::string& keys) {
    ConsumerRig rig(client, "max.partition.fetch.bytes=100000 " + keys, {600});
    rig.follow(0.001);
    rig.run_until(10);
    EXPECT_EQ(rig.total, 600);
    return rig.last_read_at;
  };
  EXPECT_THAT(seconds("librdkafka-2.0", "queued.min.messages=50"), between(5, 6));
  EXPECT_THAT(seconds("librdkafka-2.10", "queued.min.messages=50"), between(5, 6));
  EXPECT_THAT(seconds("librdkafka-2.10", "queued.min.messages=50 fetch.queue.backoff.ms=10"), Lt(0.7));
  EXPECT_THAT(seconds("librdkafka-2.0", ""), Lt(0.7));
}

TEST(Consumer, ReadsEverythingOnceAfterRandomFaults) {
  const std::vector<std::string> clients{"java-2.0", "java-3.6", "java-4.1", "librdkafka-2.0", "librdkafka-2.10"};
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    Random random(seed, "faults");
    const std::string& client = clients[seed % clients.size()];
    const std::string keys = client.starts_with("java") ? "request.timeout.ms=1000" : "socket.timeout.ms=1000";
    ConsumerRig rig(client, keys + " auto.offset.reset=earliest", {0, 0}, std::nullopt);
    rig.gives_hints = random.below(2) == 0;
    rig.follow(0.001);
    for (int step = 0; step < 100; ++step) rig.at(step * 0.05, [&rig, step] { rig.partitions[step % 2].end += 3; });
    for (int fault = 0; fault < 5; ++fault) {
      const int broker = random.below(3);
      const double begins = random.between(0.0, 3.0);
      const Mode mode = random.below(2) == 0 ? Mode::down : Mode::silent;
      rig.at(begins, [&rig, broker, mode] { rig.set_mode(broker, mode); });
      rig.at(begins + random.between(0.0, 2.0), [&rig, broker] { rig.set_mode(broker, Mode::serving); });
      rig.at(random.between(0.0, 5.0), [&rig, broker, fault] { rig.elect(broker, fault % 2); });
    }
    while (rig.total < 300 && rig.now() < 60) rig.run_until(rig.now() + 1);
    EXPECT_EQ(rig.total, 300) << client << ", seed " << seed;
  }
}

}  // namespace
}  // namespace mirrorlab::clients
