// What a Spark pipeline tells its user: explanations, advice, warnings, settings and refusals.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "experiment/in_effect.hpp"
#include "experiment/spark_job.hpp"
#include "tests/scenarios/spark_support.hpp"

namespace mirrorlab::runs {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const Overrides rise{"duration=100 s", "job.costs.record=0.5 ms", "traffic.steps=[{at: 90 s, rate: 16000 records/s}]"};

TEST(Spark, ItsAdviceMakesTheJobKeepUp) {
  struct Case {
    Overrides trouble;
    const char* says;
    Overrides advice;
  };
  const std::string crash = "faults.hit={kind: worker_crash, where: job/1, at: 10 s}";
  const Overrides halved{"job.workers=2", "job.host.cores=2", crash};
  const Overrides behind{"traffic.rate=1000 records/s", "traffic.backlog=1000000 records", "drain=0 s"};
  const auto pressure = set("streaming.backpressure.enabled", "true");
  const std::vector<Case> cases{
      {halved, "1 of 2 executors was down, leaving 2 slots for tasks.", {"job.workers=3"}},
      {halved, "takes 4 slots:\n  the pipeline: workers: 3", {"job.workers=3"}},
      {halved + Overrides{pressure}, "takes 4 slots:\n  the pipeline: workers: 3", {"job.workers=3"}},
      {halved + Overrides{"faults.hit.for=22 s"}, "takes 4 slots:\n  the pipeline: workers: 3", {"job.workers=3"}},
      {halved + Overrides{"job.receivers=3", "job.costs.record=0.1 ms", "drain=5 s"},
       "0 slots for tasks (2 held by receivers). No batch with records can end until an executor is back. To outlast "
       "such a loss, have spares:\n  the pipeline: workers: 3",
       {"job.workers=3"}},
      {{crash, "drain=5 s"}, "have spares:\n  the pipeline: workers: 2", {"job.workers=2"}},
      {rise,
       "the input: 10 partitions\n  the pipeline: workers: 3",
       {"kafka.topics.clicks.partitions=10", "job.workers=3", "traffic.steps=[]", "traffic.rate=16000 records/s"}},
      {behind, "maxRatePerPartition 313", {set("streaming.kafka.maxRatePerPartition", "313")}},
      {behind + Overrides{pressure}, "initialRate 1250", {set("streaming.backpressure.initialRate", "1250")}},
      {{"kafka.topics.clicks.partitions=12", "job.costs.record=1.1 ms"}, "the pipeline: workers: 2", {"job.workers=2"}},
      {{"job.costs.record=1.1 ms", set("streaming.backpressure.enabled", "true")},
       "the input: 6 partitions\n  the pipeline: workers: 2",
       {"kafka.topics.clicks.partitions=6", "job.workers=2"}},
      {{"job.costs={job: 900 ms, record: 0.25 ms}"}, "batch_interval: 1.7 s", {"job.batch_interval=1.7 s"}},
      {{"job.outputs=2"}, "cache: objects", {"job.cache=objects"}},
      {{"job.shuffle=100%", "job.costs={shuffle_record: 0.3 ms}", set("default.parallelism", "1")},
       "spark.default.parallelism 2",
       {set("default.parallelism", "2")}},
      {{"links.wan={between: [east, west], rtt: 100 ms, bandwidth: 1 Gbit/s}", "job.site=west",
        "traffic.record_size=1 kB", "job.costs.record=10 us"},
       "receive.buffer.bytes = -1",
       {"job.consumer.receive.buffer.bytes=-1", "kafka.config.socket.send.buffer.bytes=-1"}},
  };
  for (const Case& one : cases) {
    const Result before = spark(one.trouble);
    EXPECT_FALSE(flag(before, "job.keeps_up")) << one.says;
    EXPECT_THAT(explanation(before), HasSubstr(one.says));
    EXPECT_TRUE(flag(spark(one.trouble + one.advice), "job.keeps_up")) << one.says;
  }
}

TEST(Spark, OnlyBatchesAfterALateRiseDescribeTheJob) {
  EXPECT_THAT(explanation(spark(rise)),
              AllOf(ContainsRegex("A batch of 16,00. records takes 2 s"), HasSubstr("each is 1 s later")));
  EXPECT_THAT(explanation(spark(rise + Overrides{"kafka.topics.clicks.partitions=10", "job.workers=3"})),
              ContainsRegex("It is stable: a batch of 16,00. records"));
}

TEST(Spark, KeepingOrderComesWithTheCapacityThatItNeeds) {
  // The small batch of the lull overtakes the one before it.
  const Overrides slow{"job.costs.record=1.2 ms", "job.host.cores=8",
                       "traffic.steps=[{at: 10 s, rate: 40 records/s}, {at: 12 s, rate: 4000 records/s}]"};
  EXPECT_THAT(explanation(spark(slow + Overrides{set("streaming.concurrentJobs", "2")})),
              AllOf(HasSubstr("one job at a time will not keep up"), HasSubstr("the input: 6 partitions")));
  const Result cured = spark(slow + Overrides{"kafka.topics.clicks.partitions=6"});
  EXPECT_TRUE(flag(cured, "job.keeps_up"));
  EXPECT_EQ(number(cured, "job.reordered"), 0);
}

TEST(Spark, AQueueThatClearsInTheDrainIsNotSaidToRemain) {
  const Result result = spark({"traffic.rate=1000 records/s", "traffic.backlog=200000 records"});
  EXPECT_EQ(number(result, "job.pending"), 0);
  EXPECT_THAT(explanation(result), HasSubstr("cleared only after the loads had ended"));
}

TEST(Spark, ARecoveryThatNeededTheLoadsToStopGetsAWarning) {
  const auto warned = Contains(HasSubstr("after the loads had ended"));
  const Overrides freeze{"faults.hit={kind: worker_freeze, where: job/1, at: 10.1 s, for: 4 s}", "duration=60 s"};
  EXPECT_THAT(spark(freeze + Overrides{"job.costs.record=1 ms"}).warnings, warned);
  EXPECT_THAT(spark(freeze).warnings, Not(warned));
  EXPECT_THAT(spark(freeze + Overrides{"faults.hit.at=56.1 s", "job.costs.record=0.4 ms"}).warnings, Not(warned));
}

TEST(Spark, ItsSettingsAreListedWithTheirOrigins) {
  ScenarioSource source{.name = "test.yaml",
                        .text = std::string(spark_job) + "    config: {spark.locality.wait: 2000}\n"};
  std::vector<std::string> rows;
  for (const auto& listing : settings_in_effect(read_scenario(source))) {
    for (const auto& row : listing.rows()) rows.push_back(fmt::format("{} {} from {}", row.key, row.value, row.origin));
  }
  EXPECT_THAT(rows, Contains(HasSubstr("spark.locality.wait 2s from test.yaml:22")));
  EXPECT_THAT(rows, Contains(HasSubstr("spark.task.maxFailures 4 from the default of Spark 3.5")));
  EXPECT_THAT(rows, Contains(HasSubstr("max.partition.fetch.bytes 1048576 from default of java")));
}

TEST(Spark, TheManualListsItsCosts) {
  const auto manual = read_file(MIRRORLAB_SOURCE_DIR "/docs/spark.md", {});
  for (const NamedSparkCost& cost : named_spark_costs()) {
    const auto row =
        fmt::format("| `{}` | `{}` | {} | {} |", cost.name, cost.default_value, name_of(cost.origin), cost.meaning);
    EXPECT_NE(manual.find(row), std::string::npos) << row;
  }
}

TEST(Spark, BadInputIsRefusedAndIdleKeysAreNamed) {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"job.batch_interval=0 s", "batch_interval"},
      {"job.batch_interval=1.5 ms", "whole milliseconds"},
      {"job.spark=0.9", "not a modelled release"},
      {"job.client=librdkafka-2.3", "Java client"},
      {"job.from=kafka/click", "clicks"},
      {"job.costs.tsk=1 ms", "task"},
      {"job.shuffle=2", "shuffle"},
      {set("executor.memory", "1.5g"), "1536m"},
      {set("task.cpus", "5"), "no executor has the 5 cores"},
      {set("executor.cores", "${CORES}"), "placeholder"},
  };
  for (const auto& [change, says] : refused)
    EXPECT_THAT([&change = change] { spark({change}); }, testing::ThrowsMessage<InputError>(HasSubstr(says))) << change;
  const Result result = spark({"duration=8 s", set("streaming.blockInterval", "50ms"), set("executor.instances", "3")});
  EXPECT_THAT(result.warnings, Contains(HasSubstr("blockInterval has no effect on a direct stream")));
  EXPECT_EQ(number(result, "job.slots"), 12);
}

}  // namespace
}  // namespace mirrorlab::runs
