// The settings that an explanation names are pasted into the user's files, and must cure what it describes.
#include <gmock/gmock.h>

#include <regex>
#include <sstream>

#include "tests/support/runs.hpp"

namespace mirrorlab {
namespace {

using testing::AnyOf;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

constexpr auto mirror = R"(
version: 1
duration: 40 s
warmup: 5 s
drain: 0 s
links:
  wan: {between: [east, west], rtt: 70 ms, bandwidth: 1 Gbit/s}
clusters:
  primary: {site: east, brokers: 3, kafka: "3.9", topics: {orders: {partitions: 6, replication_factor: 3}}}
  backup: {site: west, brokers: 3, kafka: "3.9"}
loads:
  traffic: {into: primary/orders, rate: 500 kB/s, record_size: 1 kB}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: west, client: java-3.9, config_file: own.properties}
)";

constexpr auto cdc = R"(
version: 1
duration: 60 s
drain: 60 s
clusters:
  backup: {brokers: 3, kafka: "3.9", topics: {changes: {partitions: 1, replication_factor: 3}}}
loads:
  traffic: {into: dr, rate: 200 records/s, record_size: 1 kB}
pipelines:
  dr: {kind: cdc, to: backup/changes, client: java-3.9, config_file: own.properties}
)";

constexpr auto flow =
    "clusters=A,B\nA.bootstrap.servers=a.example:9092\nB.bootstrap.servers=b.example:9092\nA->B.enabled=true\n";

struct Ailment {
  const char* name;
  const char* scenario;
  runs::Overrides overrides;
  const char* file;
  const char* cured;  // An expectation that is unmet before the advice, and met after it.
  std::vector<const char*> phrases;
};

void follow(const std::string& explanation, ScenarioSource& source) {
  std::istringstream lines(explanation);
  std::smatch found;
  for (std::string line; std::getline(lines, line);) {
    const auto is = [&](const char* pattern) { return std::regex_match(line, found, std::regex(pattern)); };
    if (is(R"(  (?:each broker|brokers and topics) of (\w+): (\S+) = (\S+))")) {
      source.overrides.push_back(found.format("$1.config.$2=$3"));
    } else if (is(R"(  topic (\w+) on (\w+): (\S+) = (\S+))")) {
      source.overrides.push_back(found.format("$2.topics.$1.config.$3=$4"));
    } else if (is(R"(  each broker of (\w+): sysctl -w net.ipv4.(\w+)=\"(.*)\")")) {
      source.overrides.push_back(found.format("$1.host.$2=$3"));
    } else if (is(R"(  each worker: sysctl -w net.ipv4.(\w+)=\"(.*)\")")) {
      source.overrides.push_back(found.format("dr.host.$1=$2"));
    } else if (is(R"(  each worker: \w+_HEAP_OPTS=.*-Xmx(\d+)G\")")) {
      source.overrides.push_back(found.format("dr.host.heap=$1 GiB"));
    } else if (line.starts_with("  ")) {
      ASSERT_TRUE(is(R"(  \S+ = \S+)")) << line;
      source.files["own.properties"] += line + "\n";
    }
  }
}

class Advice : public testing::TestWithParam<Ailment> {};

TEST_P(Advice, CuresWhatItExplains) {
  const Ailment& ailment = GetParam();
  ScenarioSource source{"test.yaml", ailment.scenario, ailment.overrides};
  source.files["own.properties"] = std::string(ailment.scenario == mirror ? flow : "") + ailment.file + "\n";
  source.overrides.push_back(std::string("expect.dr.") + ailment.cured);

  const Result before = runs::run(source);
  const std::string explanation = before.explanations.front().second;
  EXPECT_FALSE(before.passed()) << explanation;
  for (const char* phrase : ailment.phrases) EXPECT_THAT(explanation, HasSubstr(phrase));

  follow(explanation, source);
  const Result after = runs::run(source);
  EXPECT_TRUE(after.passed()) << explanation << "\nand after that:\n" << after.explanations.front().second;
  // The user's own line may now be overridden, but every advised line takes effect.
  EXPECT_THAT(after.warnings, Each(AnyOf(Not(HasSubstr("is ignored")), HasSubstr("overrides it"))));
}

const std::string long_move = "faults.move={kind: leader_change, where: backup, at: 5 s, propagation: 20 s}";
const std::string stall = "faults.stall={kind: follower_stall, where: backup/2, at: 5 s, for: 20 s}";
const std::string large = "faults.big={kind: large_record, where: traffic, at: 5 s, size: 2 MB}";
const std::string takes_large = "primary.topics.orders.config.max.message.bytes=5000000";
const std::string wide_source = "primary.config.socket.send.buffer.bytes=-1";

std::vector<Ailment> ailments() {
  return {
      {"ConsumerBuffer",
       mirror,
       {"traffic.rate=8MB/s"},
       "",
       "keeps_up=true",
       {"socket_window", "78.6 kB / 70 ms = 1.12 MB/s", "receive.buffer.bytes is 65,536 (the default)"}},
      {"BufferClippedByTheKernel",
       mirror,
       {"traffic.rate=20MB/s", wide_source},
       "A.consumer.receive.buffer.bytes=8000000",
       "keeps_up=true",
       {"(own.properties:5), which the kernel silently clips to rmem_max (212,992)"}},
      {"AutotuningLimit",
       mirror,
       {"traffic.rate=8MB/s", wide_source, "dr.host.tcp_rmem=200000"},
       "A.consumer.receive.buffer.bytes=-1",
       "keeps_up=true",
       {"tcp_rmem"}},
      {"BrokerReceiveBuffer",
       mirror,
       {"traffic.rate=9MB/s", "dr.site=east"},
       "B.producer.batch.size=524288\nB.producer.send.buffer.bytes=-1",
       "keeps_up=true",
       {"the brokers' socket.receive.buffer.bytes is 102,400"}},
      {"SmallBatches",
       mirror,
       {"traffic.rate=6MB/s", "dr.site=east"},
       "",
       "keeps_up=true",
       {"in_flight", "16 records of 1 kB", "229 kB/s a partition"}},
      {"HotPartition",
       mirror,
       {"traffic.rate=1MB/s", "traffic.skew=2", "dr.site=east"},
       "",
       "keeps_up=true",
       {"in_flight"}},
      {"SmallFetches",
       mirror,
       {"traffic.rate=3MB/s"},
       "A->B.consumer.max.partition.fetch.bytes=20000",
       "keeps_up=true",
       {"fetch_size"}},
      {"TooFewTasks",
       mirror,
       {"traffic.rate=2500 records/s", "dr.costs.record=1ms"},
       "",
       "keeps_up=true",
       {"task_thread", "998 records/s"}},
      {"LagMeasurement",
       mirror,
       {"traffic.rate=15000 records/s", "traffic.record_size=100B", "dr.dialect=srm"},
       "",
       "keeps_up=true",
       {"replication.records.lag.calc.period.ms", "7,143 records/s"}},
      {"ThinLink",
       mirror,
       {"wan.bandwidth=3Mbit/s", "dr.site=east", "traffic.compression_ratio=4"},
       "",
       "keeps_up=true",
       {"wan carries 375 kB/s"}},
      {"SlowFollowers",
       mirror,
       {"traffic.rate=5MB/s", "sites.west.rtt=30ms", "wan.rtt=1ms", "dr.site=east"},
       "",
       "keeps_up=true",
       {"replication"}},
      {"Heap",
       mirror,
       {"traffic.rate=5MB/s", "traffic.record_size=10kB", "dr.site=east", "dr.host.heap=256MiB", "dr.dialect=srm",
        "dr.tasks=3", "faults.cut={kind: link_cut, where: wan, at: 5 s, for: 30 s}"},
       "",
       "failures=0",
       {"OutOfMemoryError", "SRM_HEAP_OPTS"}},
      {"LargeRecord",
       mirror,
       {takes_large, large, "drain=60s"},
       "",
       "pending=0",
       {"RecordTooLargeException", "max.request.size is 1,048,576"}},
      {"DroppedRecord",
       mirror,
       {takes_large, large, "drain=60s"},
       "errors.tolerance=all",
       "lost=0",
       {"errors.tolerance=all dropped 1 record"}},
      {"EndlessSplit",
       mirror,
       {"backup.config.message.max.bytes=20000", "drain=10s"},
       "B.producer.batch.size=200000",
       "pending=0",
       {"rebuilds the same batch"}},
      {"RebalanceDelay",
       mirror,
       {"dr.workers=2", "dr.tasks=2", "drain=20s", "faults.crash={kind: worker_crash, where: dr/2, at: 5 s}"},
       "",
       "pending=0",
       {"scheduled.rebalance.max.delay.ms is 300,000"}},
      {"CommitInterval",
       mirror,
       {"drain=20s", "faults.crash={kind: worker_crash, where: dr/1, at: 30 s, for: 1 s}"},
       "",
       "duplicated.max=3000",
       {"60 s x 500 records/s = 30,000 records"}},
      {"NoSpareReplica",
       mirror,
       {"backup.config.min.insync.replicas=2", "faults.stop={kind: broker_stop, where: backup/1, at: 5 s, for: 20 s}"},
       "",
       "rpo_max.max=5s",
       {"no replica to spare"}},
      {"SilentBroker",
       mirror,
       {"drain=20s", "faults.pause={kind: broker_freeze, where: primary/1, at: 5 s}"},
       "",
       "latency_p99.max=15s",
       {"A silent broker"}},
      {"Retention",
       mirror,
       {"drain=60s", "primary.config.log.retention.check.interval.ms=1000",
        "primary.topics.orders.config={retention.ms: 5000, segment.ms: 1000}",
        "faults.cut={kind: link_cut, where: wan, at: 5 s, for: 20 s}"},
       "",
       "lost=0",
       {"retention.ms is 5,000"}},
      {"StartsAtLatest",
       mirror,
       {"traffic.backlog=1MB"},
       "A->B.consumer.auto.offset.reset=latest",
       "lost=0",
       {"auto.offset.reset is latest"}},
      {"RetentionHidesTheLag",
       mirror,
       {"traffic.rate=8MB/s", "primary.config.log.retention.check.interval.ms=1000",
        "primary.topics.orders.config={retention.ms: 5000, segment.ms: 1000}"},
       "",
       "keeps_up=true",
       {"socket_window", "only postpones"}},
      {"SilentBrokerAndNoTimeout",
       mirror,
       {"dr.client=java-2.8", "drain=30s", "faults.pause={kind: broker_freeze, where: backup/1, at: 5 s}"},
       "",
       "pending=0",
       {"request.timeout.ms is 2,147,483,647"}},
      {"DegradedRoundTrip",
       mirror,
       {"dr.site=east", "traffic.rate=1MB/s", "faults.slow={kind: link_degrade, where: wan, at: 5 s, rtt: 500 ms}"},
       "",
       "keeps_up=true",
       {"round trip of 500 ms", "degraded by the fault slow"}},
      {"FetchesThatTimeOut",
       mirror,
       {"traffic.rate=20kB/s", "traffic.backlog=6MB", "wan.bandwidth=400kbit/s", "drain=4min"},
       "",
       "pending=0",
       {"are thrown away"}},
      {"MixedRecordSizes",
       mirror,
       {"primary.topics.images={partitions: 1}",
        "loads.images={into: primary/images, rate: 2 MB/s, record_size: 100 kB}", "dr.tasks=7", "dr.site=east"},
       "",
       "keeps_up=true",
       {"1 record of 100 kB"}},
      {"LongLinger",
       mirror,
       {"traffic.rate=100kB/s", "duration=60s"},
       "B.producer.linger.ms=20000\nB.producer.batch.size=900000",
       "keeps_up=true",
       {"linger.ms is 20,000"}},
      {"IdleDrop",
       mirror,
       {"wan.idle_timeout=20s", "traffic.rate=0.02 records/s", "dr.site=east", "duration=10min", "drain=1min"},
       "",
       "latency_max.max=2s",
       {"silently drops"}},
      {"QueueFullOfBytes",
       cdc,
       {long_move, "dr.client=librdkafka-2.3"},
       "queue.buffering.max.kbytes=1000",
       "failures=0",
       {"queue.buffering.max.kbytes is 1,000"}},
      {"Retries",
       cdc,
       {long_move},
       "retries=5\nretry.backoff.ms=9000",
       "failures=0",
       {"promises 45 s", "retry.backoff.max.ms is 1,000"}},
      {"DeliveryTimeout",
       cdc,
       {long_move},
       "request.timeout.ms=5000\ndelivery.timeout.ms=10000",
       "failures=0",
       {"delivery.timeout.ms is 10,000 (own.properties:2)"}},
      {"MessageTimeout",
       cdc,
       {long_move, "dr.client=librdkafka-2.3"},
       "message.timeout.ms=10000",
       "failures=0",
       {"message.timeout.ms is 10,000"}},
      {"FullBuffer",
       cdc,
       {long_move},
       "buffer.memory=1000000\nmax.block.ms=5000",
       "failures=0",
       {"holds 1 MB, or about 5 s"}},
      {"FullQueue",
       cdc,
       {long_move, "dr.client=librdkafka-2.3"},
       "queue.buffering.max.messages=1000",
       "failures=0",
       {"Queue full"}},
      {"Duplicates",
       cdc,
       {stall},
       "enable.idempotence=false\nrequest.timeout.ms=3000",
       "duplicated=0",
       {"without idempotence"}},
      {"LeaderOnlyAcks",
       cdc,
       {stall, "faults.crash={kind: broker_crash, where: backup/1, at: 10 s}"},
       "acks=1",
       "lost=0",
       {"acks is 1 (own.properties:1)"}},
  };
}

INSTANTIATE_TEST_SUITE_P(Explanations, Advice, testing::ValuesIn(ailments()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace mirrorlab
