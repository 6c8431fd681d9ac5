#include <fstream>
#include <sstream>

#include "settings/spark/config.hpp"
#include "settings/spark/keys.hpp"
#include "tests/settings/support.hpp"

namespace mirrorlab::settings::spark {
namespace {

using Kind = Problem::Kind;

class SparkSettings : public SettingsTest {
 protected:
  Config read(std::string_view text, Version version = {3, 5}, int jdk = 17) {
    problems_.clear();
    return resolve(file(text), version, jdk, problems_);
  }

  Problems problems_;
};

TEST_F(SparkSettings, HaveSparksDefaults) {
  const Config config = read("");
  EXPECT_EQ(config.block_interval, 200ms);
  EXPECT_EQ(config.locality_wait, 3s);
  EXPECT_EQ(config.poll_timeout, 120s);
  EXPECT_EQ(config.periodic_gc, 30min);
  EXPECT_EQ(config.collector, Collector::g1);
  EXPECT_FALSE(config.backpressure || config.kryo || config.cleaner_ttl);
  EXPECT_EQ(config.storage_memory(1300 * MiB), 600 * MiB);
  EXPECT_EQ(read("", {1, 6}, 8).storage_memory(1300 * MiB), 750 * MiB);
  EXPECT_EQ(read("", {2, 4}, 8).collector, Collector::parallel);
}

TEST_F(SparkSettings, ReadUnitsAndSeparatorsAsSparkDoes) {
  const Config config = read(
      "# note\r\nspark.streaming.blockInterval 200\r\nspark.executor.memory=2G  \r\nspark.network.timeout:\t300\r\n"
      "spark.locality.wait \\\r\n  1MIN\r\nspark.streaming.backpressure.enabled TRUE\r\n"
      "spark.streaming.receiver.maxRate -1\r\nspark.myapp.topic clicks\r\nspark.sql.anything 1\r\n");
  EXPECT_THAT(problems_, IsEmpty());
  EXPECT_EQ(config.block_interval, 200ms);
  EXPECT_EQ(config.executor_memory, 2 * GiB);
  EXPECT_EQ(config.network_timeout, 300s);
  EXPECT_EQ(config.locality_wait, 1min);
  EXPECT_EQ(config.receiver_max_rate, 0);
  EXPECT_TRUE(config.backpressure);
  EXPECT_EQ(read("spark.executor.memory 512").executor_memory, 512 * MiB);
  EXPECT_EQ(read("spark.cleaner.ttl 3600", {1, 6}).cleaner_ttl, 1h);
}

TEST_F(SparkSettings, NameEachProblemWithItsFix) {
  struct Case {
    const char* line;
    Kind kind;
    const char* says;
    Version spark{3, 5};
    int jdk = 17;
  };
  const char* const cms = "spark.executor.extraJavaOptions -XX:+UseConcMarkSweepGC";
  const std::vector<Case> cases{
      {"spark.streaming.blockInterval 0.2s", Kind::bad_value, "write spark.streaming.blockInterval 200ms"},
      {"spark.executor.memory 1.5g", Kind::bad_value, "write spark.executor.memory 1536m"},
      {"spark.executor.memory 4 GiB", Kind::bad_value, "write spark.executor.memory 4g"},
      {"spark.executor.memory 4g # note", Kind::bad_value, "move the comment"},
      {"spark.network.timeout 1y", Kind::bad_value, "followed by us, ms"},
      {"spark.streaming.unpersist \"true\"", Kind::bad_value, "true or false"},
      {"spark.memory.fraction 60", Kind::bad_value, "from 0 to 1"},
      {"spark.streaming.concurrentJobs 0", Kind::bad_value, "1 or more"},
      {"spark.streaming.backpressure.pid.minRate 0", Kind::bad_value, "above 0"},
      {"spark.kryoserializer.buffer.max 2g", Kind::bad_value, "below 2g"},
      {"spark.serializer KryoSerializer", Kind::bad_value, "org.apache.spark.serializer.KryoSerializer"},
      {"spark.executor.memory 4", Kind::conflict, "at least 450m"},
      {"spark.task.cpus 2\nspark.executor.cores 1", Kind::conflict, "a task needs 2 cores"},
      {"spark.executor.heartbeatInterval 200s", Kind::conflict, "must be below"},
      {"spark.executor.extraJavaOptions -Xmx4g", Kind::forbidden_option, "spark.executor.memory"},
      {"spark.executor.extraJavaOptions -Dspark.a=b", Kind::forbidden_option, "-Dspark"},
      {"spark.executor.extraJavaOptions -XX:+UseG1GC -XX:+UseZGC", Kind::fatal_option, "Multiple garbage collectors"},
      {"spark.cleaner.ttl 3600", Kind::absent_key, "removed in Spark 2.0"},
      {"spark.streaming.kafka.minRatePerPartition 5", Kind::absent_key, "only from Spark 2.4", {2, 3}},
      {cms, Kind::deprecated_option, "deprecated", {3, 2}, 11},
      {cms, Kind::ignored_option, "ignored", {3, 2}, 14},
      {cms, Kind::fatal_option, "fatal", {3, 2}, 17},
      {cms, Kind::ignored_option, "ignored", {3, 5}, 17},
      {"executor.cores 4", Kind::foreign_key, "write spark.executor.cores"},
      {"spark.streaming.backpressure.pid.derivative 1", Kind::unknown_key, "pid.derived"},
      {"spark.streaming.kafka.maxRatePerPartiton 1", Kind::unknown_key, "maxRatePerPartition"},
      {"spark.sql.shuffle.partition 8", Kind::unknown_key, "write spark.sql.shuffle.partitions"},
      {"spark.streaming.kafka.maxOffsetsPerTrigger 8", Kind::unknown_key, "Structured Streaming"},
      {"spark.executor.cores ${CORES}", Kind::placeholder, "placeholder"},
      {"spark.speculation true", Kind::unmodelled, "not modelled"},
  };
  for (const Case& one : cases) {
    read(one.line, one.spark, one.jdk);
    ASSERT_EQ(problems_.size(), 1U) << one.line;
    EXPECT_EQ(problems_[0].kind, one.kind) << one.line;
    EXPECT_THAT(problems_[0].cause + "; " + problems_[0].fix, HasSubstr(one.says)) << one.line;
  }
}

TEST_F(SparkSettings, GoOnPastAProblemWithTheDefault) {
  const Config config = read(
      "spark.executor.extraJavaOptions -Xmx1g -Dpassword=hunter2\nspark.locality.wait 0.5s\nspark.task.cpus 2\nother "
      "1");
  ASSERT_EQ(problems_.size(), 3U);
  EXPECT_THAT(
      (std::vector{problems_[0].entry.where.line, problems_[1].entry.where.line, problems_[2].entry.where.line}),
      ElementsAre(1, 2, 4));
  EXPECT_THAT(problems_[0].cause + problems_[0].fix + problems_[0].entry.value, Not(HasSubstr("hunter2")));
  EXPECT_EQ(config.locality_wait, 3s);
  EXPECT_EQ(config.task_cpus, 2);
}

TEST_F(SparkSettings, HeedCoresMaxOnlyWhereTheMasterDoes) {
  EXPECT_EQ(read("spark.master spark://master:7077\nspark.cores.max 2").cores_max, 2);
  EXPECT_EQ(read("spark.master yarn\nspark.cores.max 2\nspark.executor.cores 4").cores_max, std::nullopt);
  EXPECT_THAT(problems_, IsEmpty());
}

TEST_F(SparkSettings, GetCmsOnlyWhereTheJdkHasIt) {
  const auto* const line = "spark.executor.extraJavaOptions -XX:+UseConcMarkSweepGC";
  EXPECT_EQ(read(line, {2, 4}, 8).collector, Collector::cms);
  EXPECT_THAT(problems_, IsEmpty());
  EXPECT_EQ(read(line).collector, Collector::g1);
}

TEST_F(SparkSettings, ThatAreModelledAreAllInTheManual) {
  std::ostringstream page;
  page << std::ifstream(MIRRORLAB_SOURCE_DIR "/docs/spark.md").rdbuf();
  for (const Key* key : keys().in_declared_order()) {
    if (key->role == Role::irrelevant) continue;
    EXPECT_NE(page.str().find("`" + key->name.substr(std::string("spark.").size()) + "`"), std::string::npos)
        << key->name;
  }
}

}  // namespace
}  // namespace mirrorlab::settings::spark
