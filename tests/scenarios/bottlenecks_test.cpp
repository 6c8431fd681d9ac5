// Each limit, with the throughput that arithmetic gives for it.
#include <cmath>

#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

const Overrides overloaded{"duration=30s", "warmup=10s", "drain=0s", "traffic.rate=3MB/s"};
const Overrides wide_open =
    overloaded + Overrides{"primary.config.socket.send.buffer.bytes=-1", "backup.config.socket.receive.buffer.bytes=-1",
                           "dr.consumer.receive.buffer.bytes=-1", "dr.producer.send.buffer.bytes=-1"};

// No run may beat `ceiling`, in MB/s, and overheads take at most `overhead` of it.
void expect_limit(const Overrides& overrides, const std::string& cause, double ceiling, double overhead = 0.1) {
  const Result result = mirror(overrides);
  EXPECT_EQ(word(result, "dr.bottleneck"), cause);
  EXPECT_EQ(metric(result, "dr.keeps_up"), Value(false));
  // The window of measurement may hold one request more than its share.
  EXPECT_THAT(number(result, "dr.throughput") / 1e6, between(ceiling * (1 - overhead), ceiling * 1.03));
}

TEST(Bottleneck, None) {
  const Result result = mirror(wide_open);
  EXPECT_EQ(word(result, "dr.bottleneck"), "none");
  EXPECT_NEAR(number(result, "dr.throughput"), 3e6, 3e4);
}

TEST(Bottleneck, TheConsumersWindow) { expect_limit(overloaded, "socket_window", 1.2 * 0.065536 / 0.07); }

TEST(Bottleneck, TheTargetBrokersWindow) {
  expect_limit(overloaded + Overrides{"dr.site=east", "dr.producer.batch.size=1000000"}, "socket_window",
               1.2 * 0.1024 / 0.07, 0.15);
}

TEST(Bottleneck, TheKernelsCapOnABuffer) {
  expect_limit(wide_open + Overrides{"dr.consumer.receive.buffer.bytes=8000000", "dr.host.rmem_max=65536"},
               "socket_window", 1.2 * 0.065536 / 0.07);
}

TEST(Bottleneck, TheLinksWindow) {
  expect_limit(wide_open + Overrides{"wan.max_window=70kB"}, "socket_window", 1);  // 70 kB in 70 ms.
}

// A batch holds 16 records.
TEST(Bottleneck, RequestsInFlight) {
  const Overrides remote = overloaded + Overrides{"dr.site=east"};
  expect_limit(remote, "in_flight", 0.016 / 0.07);
  expect_limit(remote + Overrides{"dr.producer.max.in.flight.requests.per.connection=5"}, "in_flight", 0.08 / 0.07);
}

TEST(Bottleneck, FetchSize) {
  for (const std::string key : {"max.partition.fetch.bytes", "fetch.max.bytes"}) {
    expect_limit(wide_open + Overrides{"dr.consumer." + key + "=100000"}, "fetch_size", 0.1 / 0.07, 0.17);
  }
}

TEST(Bottleneck, Link) { expect_limit(wide_open + Overrides{"wan.bandwidth=1MB/s"}, "link", 1); }

TEST(Bottleneck, LinkWithCompression) {
  const Overrides narrow = wide_open + Overrides{"wan.bandwidth=500kB/s", "traffic.compression_ratio=4"};
  expect_limit(narrow + Overrides{"dr.consumer.max.partition.fetch.bytes=100000", "wan.rtt=10ms"}, "link", 2);

  // The mirror decompresses, so beside the source it gains only by compressing again.
  const Overrides remote = narrow + Overrides{"dr.site=east", "dr.producer.max.in.flight.requests.per.connection=5"};
  expect_limit(remote, "link", 0.5);
  expect_limit(remote + Overrides{"dr.producer.compression.type=lz4"}, "link", 2);
}

TEST(Bottleneck, PacketLoss) {
  const double mathis = 0.001448 / 0.07 * std::sqrt(1.5 / 0.005);
  expect_limit(wide_open + Overrides{"wan.loss=0.5%", "duration=3min"}, "link", mathis * 1.1, 0.35);
}

TEST(Bottleneck, Nic) {
  expect_limit(wide_open + Overrides{"dr.host.nic=1MB/s", "dr.producer.max.in.flight.requests.per.connection=5"}, "nic",
               1, 0.15);
}

TEST(Bottleneck, TaskThread) { expect_limit(wide_open + Overrides{"dr.costs.record=1ms"}, "task_thread", 1); }

TEST(Bottleneck, Cpu) {
  expect_limit(wide_open + Overrides{"dr.costs.record=1ms", "primary.topics[orders].partitions=4", "dr.tasks=4",
                                     "dr.host.cores=2", "duration=60s"},
               "cpu", 2);
}

TEST(Bottleneck, Disk) { expect_limit(wide_open + Overrides{"backup.host.disk=1MB/s"}, "disk", 1); }

// Followers wait out each fetch, so each wait confirms one batch.
TEST(Bottleneck, Replication) {
  expect_limit(wide_open + Overrides{"backup.config.replica.fetch.min.bytes=1000000",
                                     "backup.config.replica.fetch.wait.max.ms=100"},
               "replication", 0.016 / 0.1, 0.51);
}

TEST(Bottleneck, Memory) {
  const Result result = mirror(overloaded + Overrides{"dr.site=east", "dr.host.heap=220MiB"});
  EXPECT_EQ(word(result, "dr.bottleneck"), "memory");
  // 20 MiB beyond the base fill at 3 MB/s, less what is sent.
  EXPECT_THAT(times_of(result, "out_of_memory"), testing::ElementsAre(between(6, 11)));
  EXPECT_EQ(number(result, "dr.lost"), 0);
}

TEST(Bottleneck, Failure) {
  for (const std::string kind : {"worker_crash", "link_cut"}) {
    const Result result = mirror({"drain=0s", fault(kind, kind == "link_cut" ? "wan" : "dr/1", 10, 100)});
    EXPECT_EQ(word(result, "dr.bottleneck"), "failure");
    EXPECT_NEAR(number(result, "dr.pending"), 5000, 20);
    EXPECT_NEAR(number(result, "dr.lag_growth"), 100, 1);
  }
}

}  // namespace
}  // namespace mirrorlab::runs
