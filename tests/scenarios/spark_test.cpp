// Spark pipelines in the engine. Only a fetch's round trip is left of the overheads, hence the few milliseconds' slack.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/scenarios/spark_support.hpp"

namespace mirrorlab::runs {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::HasSubstr;

constexpr double slack = 0.012;

// A column of the batches numbered `first` to `last`, from 1.
std::vector<double> column(const Result& result, const std::string& name, int first, int last) {
  const auto& rows = std::ranges::find(result.tables, "job.batches", &Table::name)->rows;
  std::vector<double> values;
  for (int batch = first; batch <= last; ++batch)
    values.push_back(number_in(*find_field(rows.at(batch - 1), name)).value_or(NAN));
  return values;
}

double of_batch(const Result& result, const std::string& name, int batch) {
  return column(result, name, batch, batch).front();
}
double mean_time(const Overrides& overrides) {
  return number(spark(overrides + Overrides{"warmup=3 s", "duration=10 s"}), "job.processing_time_mean");
}

void expect_whole(const Result& result) {
  EXPECT_EQ(number(result, "job.delivered"), number(result, "job.produced"));
  EXPECT_EQ(number(result, "job.failures"), 0);
}

TEST(Spark, ABatchThatFitsNeverWaits) {
  const Result result = spark();
  EXPECT_THAT(column(result, "scheduling_delay", 1, 30), Each(0.0));
  EXPECT_THAT(column(result, "total_delay", 2, 30), Each(DoubleNear(0.8, slack)));
  EXPECT_NEAR(number(result, "job.latency_p50"), 1.3, 0.03);
  EXPECT_TRUE(flag(result, "job.stable") && flag(result, "job.keeps_up"));
  EXPECT_EQ(number(result, "job.duplicated") + number(result, "job.reordered"), 0);
  expect_whole(result);
}

TEST(Spark, SlowBatchesAreSubmittedOnTimeAndQueue) {
  const Result result = spark({"job.costs.record=1.2 ms", "duration=101 s"});
  EXPECT_EQ(of_batch(result, "time", 101), 101);
  EXPECT_NEAR(of_batch(result, "scheduling_delay", 11), 2, 0.03);
  EXPECT_NEAR(of_batch(result, "scheduling_delay", 101), 20, 0.1);
  EXPECT_NEAR(of_batch(result, "total_delay", 101), 21.2, 0.1);
  EXPECT_FALSE(flag(result, "job.stable") || flag(result, "job.keeps_up"));
  EXPECT_THAT(explanation(result), AllOf(HasSubstr("takes 1.2 s"), HasSubstr("takes more tasks")));
}

TEST(Spark, ConcurrentJobsHelpOnlyWithFreeSlots) {
  const Overrides two{"job.costs.record=1.2 ms", set("streaming.concurrentJobs", "2")};
  const Result roomy = spark(two + Overrides{"job.host.cores=8"});
  EXPECT_EQ(number(roomy, "job.scheduling_delay_max"), 0);
  EXPECT_TRUE(flag(roomy, "job.keeps_up"));
  const Result full = spark(two);
  EXPECT_NEAR(of_batch(full, "total_delay", 30) - of_batch(full, "total_delay", 20), 2, 0.03);
}

TEST(Spark, ADelayDrainsByTheHeadroom) {
  const Result result = spark({"traffic.backlog=21000 records"});
  EXPECT_NEAR(of_batch(result, "processing_time", 1), 5, 0.02);
  EXPECT_NEAR(of_batch(result, "scheduling_delay", 2), 4, 0.02);
  EXPECT_NEAR(of_batch(result, "scheduling_delay", 21), 0.2, 0.03);
  EXPECT_NEAR(of_batch(result, "scheduling_delay", 22), 0, 0.03);
  const Result full = spark({"traffic.backlog=16000 records", "job.costs.record=1 ms"});
  EXPECT_THAT(column(full, "scheduling_delay", 2, 30), Each(DoubleNear(4, 0.03)));
  EXPECT_THAT(explanation(full), HasSubstr("no headroom"));
}

TEST(Spark, TasksRunInWaves) {
  const auto time = [](int partitions, int cores) {
    return mean_time({"job.costs={task: 100 ms}", "kafka.topics.clicks.partitions=" + std::to_string(partitions),
                      "job.host.cores=" + std::to_string(cores)});
  };
  EXPECT_NEAR(time(12, 4), 0.3, slack);
  EXPECT_NEAR(time(13, 4), 0.4, slack);
  EXPECT_NEAR(time(3, 3), 0.1, slack);
  EXPECT_NEAR(time(3, 30), time(3, 3), 1e-6);
  EXPECT_NEAR(mean_time({set("task.cpus", "2")}), 1.6, slack);
  EXPECT_NEAR(mean_time({"job.workers=2", set("cores.max", "2")}), 1.6, slack);
}

TEST(Spark, AReceiverPinsACoreAndMakesATaskOfEachBlock) {
  const Result result = spark({"job.receivers=1", "job.batch_interval=2 s", "job.costs={task: 100 ms}"});
  EXPECT_EQ(number(result, "job.slots"), 3);
  EXPECT_THAT(column(result, "tasks", 2, 15), Each(10));
  EXPECT_THAT(column(result, "processing_time", 2, 15), Each(DoubleNear(0.4, 1e-6)));
  expect_whole(result);
  const Result starved = spark({"job.receivers=4", "drain=5 s"});
  EXPECT_EQ(number(starved, "job.pending"), number(starved, "job.produced"));
  EXPECT_THAT(explanation(starved), HasSubstr("each executor's host: 8 cores"));
}

TEST(Spark, ACapMovesTheBacklogToKafka) {
  const Overrides busy{"traffic.rate=5000 records/s", "job.batch_interval=2 s", "job.costs.record=0.1 ms",
                       "duration=80 s"};
  const Result result = spark(busy + Overrides{set("streaming.kafka.maxRatePerPartition", "1000")});
  EXPECT_THAT(column(result, "records", 1, 40), Each(8000));
  EXPECT_EQ(number(result, "job.scheduling_delay_max"), 0);
  EXPECT_NEAR(of_batch(result, "left_in_kafka", 40) - of_batch(result, "left_in_kafka", 30), 20'000, 100);
  EXPECT_TRUE(flag(result, "job.stable"));
  EXPECT_EQ(word(result, "job.bottleneck"), "rate_limit");
  EXPECT_THAT(explanation(result), HasSubstr("spark.streaming.kafka.maxRatePerPartition 1563"));

  const Result received = spark(busy + Overrides{"job.receivers=1", set("streaming.receiver.maxRate", "4000")});
  EXPECT_THAT(column(received, "records", 3, 40), Each(DoubleNear(8000, 50)));
  EXPECT_EQ(word(received, "job.bottleneck"), "rate_limit");
}

TEST(Spark, BackPressureSettlesOnTheCapacity) {
  const Result result =
      spark({"kafka.topics.clicks.partitions=1", "traffic.backlog=1000000 records", "job.costs.record=100 us",
             "duration=20 s", "drain=0 s", set("streaming.backpressure.enabled", "true"),
             set("streaming.backpressure.initialRate", "12000")});
  const std::vector<double> sizes{12000, 12000, 12000, 9600, 9200, 8800, 8880, 9040};
  // Fetching a batch takes about half a percent of its time.
  for (int batch = 1; batch <= 8; ++batch)
    EXPECT_NEAR(of_batch(result, "records", batch), sizes[batch - 1], 100) << batch;
  EXPECT_THAT(column(result, "records", 14, 19), Each(DoubleNear(10'000, 100)));
}

TEST(Spark, BackPressureDoesNotLimitTheFirstBatch) {
  const Overrides behind{"traffic.backlog=1000000 records", "job.costs.record=10 us",
                         set("streaming.backpressure.enabled", "true")};
  const Result result = spark(behind);
  EXPECT_GE(of_batch(result, "records", 1), 1'000'000);
  EXPECT_THAT(explanation(result), HasSubstr("limits nothing until two batches"));
  const auto initial = set("streaming.backpressure.initialRate", "8000");
  EXPECT_NEAR(of_batch(spark(behind + Overrides{initial}), "records", 1), 8000, 4);
  EXPECT_GE(of_batch(spark(behind + Overrides{initial, "job.spark=2.3"}), "records", 1), 1'000'000);
}

TEST(Spark, KryoSavesOnlyTheSerializationOfObjects) {
  const Overrides shuffle{"job.shuffle=100%", "job.batch_interval=2 s", "traffic.rate=2000 records/s",
                          "job.costs.java_serialize=200 us", "job.costs.kryo_serialize=20 us"};
  const Overrides kryo{set("serializer", "org.apache.spark.serializer.KryoSerializer")};
  EXPECT_NEAR(mean_time(shuffle), 1.0, slack);
  EXPECT_NEAR(mean_time(shuffle + kryo), 0.82, slack);
  const Overrides strings =
      shuffle + Overrides{"job.records=strings", "job.costs.java_serialize=2 ms", "job.costs.kryo_serialize=200 us"};
  EXPECT_NEAR(mean_time(strings), 1.0, slack);
  EXPECT_EQ(mean_time(strings + kryo), mean_time(strings));
}

TEST(Spark, AShuffleIsABarrierBeforeDefaultParallelismTasks) {
  const Overrides shuffle{"job.shuffle=50%", "job.costs={record: 0.1 ms, shuffle_record: 0.2 ms}", "job.workers=2",
                          "job.host.cores=2"};
  EXPECT_NEAR(mean_time(shuffle), 0.1 + 0.1, slack);
  EXPECT_NEAR(mean_time(shuffle + Overrides{set("default.parallelism", "1")}), 0.1 + 0.4, slack);
}

TEST(Spark, ACacheSavesWorkOnlyForASecondOutputAndWhileItFits) {
  const Overrides two{"job.outputs=2", "job.costs.record=0.3 ms"};
  EXPECT_NEAR(mean_time(two), 0.6, 2 * slack);
  EXPECT_NEAR(mean_time(two + Overrides{"job.cache=objects"}), 0.3, slack);
  EXPECT_NEAR(mean_time({"job.cache=objects"}), 0.8, slack);
  // Half of a batch's 400 kB fits.
  const Result tight =
      spark(two + Overrides{"job.cache=objects", set("executor.memory", "500m"), set("memory.fraction", "0.001")});
  EXPECT_NEAR(number(tight, "job.recomputed"), 60, 2);
  EXPECT_THAT(explanation(tight), HasSubstr("computed again"));
  expect_whole(tight);
}

TEST(Spark, OldBatchesHoldMemoryUntilSomethingFreesThem) {
  const Overrides received{"job.receivers=1", "job.costs.record=0.1 ms", "duration=60 s"};
  const auto peak = [](const Overrides& overrides) {
    return number(spark(overrides), "job.memory_peak") / 400e3;
  };  // In batches.
  const auto kept = set("streaming.unpersist", "false");
  EXPECT_NEAR(peak(received), 2, 0.5);
  EXPECT_NEAR(peak(received + Overrides{"job.remember=10 s"}), 11, 0.5);
  EXPECT_NEAR(peak(received + Overrides{kept}), 60, 0.5);
  EXPECT_NEAR(peak(received + Overrides{kept, set("cleaner.ttl", "15"), "job.spark=1.6"}), 25, 0.5);
  EXPECT_NEAR(peak(received + Overrides{kept, set("cleaner.ttl", "15"), "job.spark=2.0"}), 60, 0.5);
  EXPECT_NEAR(peak({"job.cache=objects", kept, set("cleaner.periodicGC.interval", "10s")}), 11.5, 1);
}

TEST(Spark, ATimeToLiveRemovesBlocksThatAreStillQueued) {
  const Result result =
      spark({"job.receivers=1", "job.costs.record=3 ms", "job.spark=1.6", set("cleaner.ttl", "10"), "drain=10 s"});
  EXPECT_EQ(number(result, "job.failures"), 1);
  EXPECT_GT(number(result, "job.lost"), 0);
  EXPECT_THAT(explanation(result), AllOf(HasSubstr("Could not compute split"), HasSubstr("spark.cleaner.ttl is 10")));
}

TEST(Spark, PausesDependOnTheCollectorAndOnWhatIsLive) {
  const auto paused = [](const std::string& collector, const std::string& unpersist) {
    const Result result =
        spark({"traffic.record_size=10 kB", "job.cache=objects", "job.costs={gc_megabyte: 1 ms, g1_pause_share: 0.2}",
               set("streaming.unpersist", unpersist), set("executor.extraJavaOptions", "-XX:+Use" + collector + "GC")});
    return number(result, "job.gc_time");
  };
  const double crowded = paused("Parallel", "false");
  EXPECT_GT(crowded, 20 * paused("Parallel", "true"));
  EXPECT_NEAR(paused("G1", "false") / crowded, 0.2, 0.03);
  EXPECT_EQ(paused("Z", "false"), 0);
}

TEST(Spark, TasksWaitForTheExecutorsThatHoldTheirBlocks) {
  const Overrides spread{"job.receivers=1", "job.workers=6", "job.costs={task: 150 ms}",
                         set("streaming.receiver.writeAheadLog.enable", "true"), "job.host.cores=2"};
  EXPECT_NEAR(mean_time(spread), 0.75, slack);
  EXPECT_NEAR(mean_time(spread + Overrides{set("locality.wait", "0")}), 0.15, slack);
}

TEST(Spark, ALostExecutorsTasksRunAgain) {
  const Overrides two{"job.workers=2", "job.host.cores=2", "duration=60 s"};
  for (const std::string kind : {"worker_crash", "worker_stop"}) {
    const Result result = spark(two + Overrides{"faults.hit={kind: " + kind + ", where: job/2, at: 10.4 s, for: 5 s}"});
    expect_whole(result);
    EXPECT_EQ(number(result, "job.task_failures"), 2);
    EXPECT_NEAR(number(result, "job.duplicated"), 1000, 20);
    EXPECT_NEAR(of_batch(result, "processing_time", 11), 1.6, slack);
    EXPECT_NEAR(number(result, "job.recovery_time"), 8, 4);
  }
  const Result rolled =
      spark(two + Overrides{"job.shuffle=100%", "job.costs.shuffle_record=0.1 ms",
                            "faults.roll={kind: rolling_restart, where: job, at: 10.85 s, down_each: 2 s}"});
  expect_whole(rolled);
  EXPECT_EQ(number(rolled, "job.executors_lost"), 2);
  EXPECT_GT(of_batch(rolled, "processing_time", 10), 1.65) << "the lost shuffle files are made again";
}

TEST(Spark, AFrozenExecutorHoldsItsBatchUntilItsHeartbeatsTimeOut) {
  const Overrides two{"job.workers=2", "job.costs.record=0.1 ms", "duration=200 s"};
  const Result brief = spark(two + Overrides{"faults.hit={kind: worker_freeze, where: job/2, at: 10.5 s, for: 20 s}"});
  EXPECT_NEAR(number(brief, "job.processing_time_max"), 19.6, 0.1);
  EXPECT_EQ(number(brief, "job.executors_lost"), 0);
  const Result lasting = spark(two + Overrides{"faults.hit={kind: worker_freeze, where: job/2, at: 10.5 s}"});
  EXPECT_THAT(times_of(lasting, "executor_lost"), testing::ElementsAre(180));
  expect_whole(lasting);
}

TEST(Spark, ReceivedBlocksSurviveACrashOnlyInACopyOrTheLog) {
  const Overrides crash{"job.receivers=1", "job.costs.record=0.1 ms", "drain=20 s",
                        "faults.hit={kind: worker_crash, where: job/1, at: 10.7 s, for: 2 s}"};
  const Result alone = spark(crash);
  EXPECT_NEAR(number(alone, "job.lost"), 3200, 100);
  EXPECT_THAT(explanation(alone), HasSubstr("writeAheadLog.enable true"));
  expect_whole(spark(crash + Overrides{"job.workers=2"}));
  expect_whole(spark(crash + Overrides{set("streaming.receiver.writeAheadLog.enable", "true")}));
}

TEST(Spark, WhatAReceiverHoldsIsNotLostWhenKafkaDeletesIt) {
  // It fetches the whole backlog at once, and takes 50 s over it.
  const Overrides slow{"job.receivers=1", set("streaming.receiver.maxRate", "20"),
                       "traffic={into: kafka/clicks, backlog: 1000 records, record_size: 100 B}",
                       "kafka.topics.clicks.config={retention.ms: 5000, segment.ms: 1000}",
                       "kafka.config.log.retention.check.interval.ms=1000"};
  const Result cut_short = spark(slow + Overrides{"drain=0 s"});
  EXPECT_EQ(number(cut_short, "job.lost"), 0);
  EXPECT_NEAR(number(cut_short, "job.pending"), 400, 30);
  EXPECT_EQ(number(spark(slow), "job.delivered"), 1000);
}

TEST(Spark, EmptyBatchesThatQueueHaveABottleneck) {
  const Result result = spark({"traffic.rate=0", "job.costs.task=2 s"});
  EXPECT_FALSE(flag(result, "job.keeps_up"));
  EXPECT_EQ(word(result, "job.bottleneck"), "slots");
}

TEST(Spark, AnOutageOfKafkaDelaysBatchesAndALongOneEndsTheApplication) {
  const Overrides far{"links.wan={between: [east, west], rtt: 2 ms, bandwidth: 1 Gbit/s}", "job.site=west",
                      "job.costs.record=0.1 ms", "duration=200 s", "drain=10 s"};
  const Result brief = spark(far + Overrides{"faults.cut={kind: link_cut, where: wan, at: 10.5 s, for: 20 s}"});
  expect_whole(brief);
  EXPECT_GT(of_batch(brief, "records", 11), 80'000);
  const Overrides cut = far + Overrides{"faults.cut={kind: link_cut, where: wan, at: 10.5 s, for: 70 s}"};
  const Result failed = spark(cut);
  EXPECT_EQ(number(failed, "job.first_failure_at"), 71);
  EXPECT_EQ(word(failed, "job.bottleneck"), "failure");
  EXPECT_EQ(number(failed, "job.lost"), 0);
  const Result restored = spark(cut + Overrides{"job.restart_after=20 s"});
  EXPECT_EQ(number(restored, "job.restarts"), 1);
  EXPECT_EQ(number(restored, "job.delivered"), number(restored, "job.produced"));
  EXPECT_EQ(of_batch(restored, "time", 100), 100) << "no tick is skipped";
}

TEST(Spark, RetentionThatOvertakesAQueuedBatchEndsTheApplication) {
  const Result result = spark({"job.costs.record=3 ms", "duration=100 s", "drain=5 s",
                               "kafka.config.log.retention.check.interval.ms=1000",
                               "kafka.topics.clicks.config={retention.ms: 20000, segment.ms: 2000}",
                               "job.consumer.max.partition.fetch.bytes=20000"});
  EXPECT_EQ(number(result, "job.failures"), 1);
  EXPECT_GT(number(result, "job.lost"), 0);
  EXPECT_THAT(explanation(result), HasSubstr("OffsetOutOfRangeException"));
}

TEST(Spark, AnIdleJobKeepsUpWithASourceThatDeliversInBursts) {
  const std::string scenario = R"(
version: 1
duration: 26 s
drain: 0 s
tick: 10 ms
costs: {preset: none}
links:
  wan: {between: [east, west], rtt: 2 ms, bandwidth: 80 kB/s}
clusters:
  primary: {site: east, brokers: 1, topics: {events: {count: 2, partitions: 2, replication_factor: 1}}}
  backup: {site: west, brokers: 1}
loads:
  traffic: {into: primary/events-*, rate: 200 records/s, record_size: 3 kB, keys: 1}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: west, client: librdkafka-2.3, tasks: 4,
       connector: {replication.factor: 1}}
  job: {kind: spark, from: [backup/primary.events-1, backup/primary.events-2], site: west, batch_interval: 500 ms}
)";
  for (const std::string cost : {"1 ns", "1 ms"}) {
    const Result result = run_text(scenario, {"job.costs.record=" + cost});
    EXPECT_GT(number(result, "job.lag_growth"), 1) << cost;
    EXPECT_TRUE(flag(result, "job.keeps_up")) << cost;
  }
}

TEST(Spark, ASlowRiseShowsEvenInFewLongBatches) {
  const Overrides few{"job.batch_interval=10 s", "duration=80 s", "tick=100 ms"};
  EXPECT_FALSE(flag(spark(few + Overrides{"job.costs.record=1.03 ms"}), "job.keeps_up"));
  EXPECT_TRUE(flag(spark(few + Overrides{"job.costs.record=0.97 ms"}), "job.keeps_up"));
}

}  // namespace
}  // namespace mirrorlab::runs
