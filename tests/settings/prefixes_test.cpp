#include "tests/settings/mirror_support.hpp"

namespace mirrorlab::settings {
namespace {

struct Spelling {
  const char* key;
  const char* reaches;
  const char* advice = nullptr;  // The spelling that the one warning recommends.
  const char* value = "7";
};

class Spellings : public Mirrors, public testing::WithParamInterface<Spelling> {};

TEST_P(Spellings, ReachTheirPartOrNameOneThatDoes) {
  const auto& spelling = GetParam();
  SCOPED_TRACE(spelling.key);
  EXPECT_EQ(reached(mirror(std::string(spelling.key) + " = 7")), spelling.reaches);
  if (spelling.advice == nullptr) {
    EXPECT_THAT(warnings(), IsEmpty());
    return;
  }
  EXPECT_THAT(warnings(), ElementsAre(AllOf(StartsWith(std::string("f:1: ") + spelling.key + " is ignored"),
                                            HasSubstr(std::string("fix: write ") + spelling.advice))));
  mirror(std::string(spelling.advice) + " = " + spelling.value);
  EXPECT_THAT(warnings(), testing::Each(Not(HasSubstr("ignored"))));
}

const std::vector<Spelling> spellings{
    {"A->B.source.consumer.max.poll.records", "consumer"},
    {"A.consumer.max.poll.records", "consumer"},
    {"A->B.consumer.max.poll.records", "consumer"},
    {"consumer.max.poll.records", "", for_consumer},
    {"source.consumer.max.poll.records", "", for_consumer},
    {"B.consumer.max.poll.records", "", for_consumer},
    {"A->B.target.consumer.max.poll.records", "", for_consumer},
    {"A->B.consumer.override.max.poll.records", "", for_consumer},
    {"A.consumer.override.max.poll.records", "", for_consumer},
    {"A.max.poll.records", "", for_consumer},
    {"A->B.max.poll.records", "", for_consumer},
    {"A->B.source.cluster.max.poll.records", "", for_consumer},
    {"A->B.source.cluster.consumer.max.poll.records", "", for_consumer},
    {"A->B.consumer.max.pol.records", "", for_consumer},
    {"A->B.target.cluster.producer.batch.size", "", for_producer},
    {"A->B.producer.override.batch.size", "producer"},
    {"B.producer.batch.size", "producer"},
    {"A->B.producer.batch.size", "", for_producer},
    {"A.producer.batch.size", "", for_producer},
    {"A->B.source.producer.batch.size", "", for_producer},
    {"A->B.target.producer.batch.size", "", for_producer},
    {"producer.batch.size", "", for_producer},
    {"producer.override.batch.size", "", for_producer},
    {"target.producer.batch.size", "", for_producer},
    {"B.producer.override.batch.size", "", for_producer},
    {"A.producer.override.batch.size", "", for_producer},
    {"B.batch.size", "worker's clients", for_producer},
    {"A.batch.size", "", for_producer},
    {"A->B.batch.size", "", for_producer},
    {"batch.size", "", for_producer},
    {"A->B.producer.bach.size", "", for_producer},
    {"B.offset.flush.interval.ms", "worker"},
    {"B.offset.flush.timeout.ms", "worker"},
    {"offset.flush.interval.ms", "", "B.offset.flush.interval.ms"},
    {"A->B.offset.flush.timeout.ms", "", "B.offset.flush.timeout.ms"},
    {"A.offset.flush.timeout.ms", "", "B.offset.flush.timeout.ms"},
    {"B.scheduled.rebalance.max.delay.ms", "worker"},
    {"scheduled.rebalance.max.delay.ms", "", "B.scheduled.rebalance.max.delay.ms"},
    {"A->B.exactly.once.source.support", "", "B.exactly.once.source.support", "enabled"},
    {"group.id", "", "B.group.id"},
    {"offset.storage.partitions", "worker"},
    {"B.offset.storage.partitions", "worker"},
    {"A->B.offset.storage.partitions", "", "offset.storage.partitions"},
    {"task.shutdown.graceful.timeout.ms", "worker"},
    {"tasks.max", "connector"},
    {"A->B.tasks.max", "connector"},
    {"A.tasks.max", "", "A->B.tasks.max"},
    {"B.replication.factor", "", "A->B.replication.factor"},
    {"max.tasks", "", "A->B.tasks.max"},
    {"task.max", "", "A->B.tasks.max"},
    {"consumer.poll.timeout.ms", "connector"},
    {"A->B.consumer.poll.timeout.ms", "connector"},
    {"A.consumer.poll.timeout.ms", "", "A->B.consumer.poll.timeout.ms"},
    {"admin.timeout.ms", ""},
    {"A.admin.timeout.ms", "", "A->B.admin.timeout.ms"},
    {"A->B.topic.creation.default.partitions", ""},
    {"transforms.route.type", "", "A->B.transforms.route.type"},
    {"transaction.boundary", "", "A->B.transaction.boundary", "poll"},
    {"source.cluster.bootstrap.servers", "", "A.bootstrap.servers"},
    {"A->B.sasl.mechanism", "", "A.sasl.mechanism"},
    {"workers.offset.flush.timeout.ms", "", "B.offset.flush.timeout.ms"},
    {"connectors.producer.override.batch.size", "", for_producer},
    // These are rightly there for something else.
    {"security.protocol", ""},
    {"A.ssl.key.password", ""},
    {"A->B.source.cluster.sasl.mechanism", ""},
    {"A->B.producer.sasl.mechanism", ""},
    {"A.admin.request.timeout.ms", ""},
    {"A.offset.storage.replication.factor", ""},
    {"B->A.tasks.max", ""},
    {"A->C.producer.override.batch.size", ""},
    {"C.producer.batch.size", ""},
    {"config.providers.file.class", ""},
    {"offset.storage.segment.bytes", ""},
};

INSTANTIATE_TEST_SUITE_P(Apache, Spellings, testing::ValuesIn(spellings));

TEST_F(Mirrors, TheMoreSpecificSpellingDoesNotAlwaysWin) {
  EXPECT_EQ(mirror("A.consumer.max.poll.records=1\nA->B.consumer.max.poll.records=2").consumer.max_poll_records, 1);
  EXPECT_THAT(
      warnings(),
      ElementsAre(StartsWith("f:2: A->B.consumer.max.poll.records is ignored: A.consumer.max.poll.records (f:1)")));
  EXPECT_EQ(mirror("A->B.source.consumer.max.poll.records=1\nA.consumer.max.poll.records=2").consumer.max_poll_records,
            1);
  EXPECT_EQ(mirror("A->B.producer.override.batch.size=1\nB.producer.batch.size=2").producer.batch_size, 1);
  EXPECT_EQ(mirror("offset.storage.partitions=1\nB.offset.storage.partitions=2").offsets_partitions, 1);
  EXPECT_EQ(mirror("A->B.tasks.max=1\ntasks.max=2").max_tasks, 1);
  EXPECT_THAT(warnings(), ElementsAre(StartsWith("f:2: tasks.max is ignored")));
}

TEST_F(Mirrors, LinesThatServeAnotherFlowOrClientAreLeftInPeace) {
  input_.flow = written("flow", "A->B");
  mirror(
      "B->A.enabled=true\ntasks.max=2\nA->B.tasks.max=1\nA.producer.batch.size=1\nB.consumer.max.poll.records=1\n"
      "A.offset.flush.timeout.ms=1\nA->B.producer.linger.ms=1\nA->B.producer.override.linger.ms=2");
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Mirrors, OlderVersionsReadFewerConsumerSpellings) {
  for (const std::string key : {"A.consumer.max.poll.records", "A->B.source.consumer.max.poll.records"}) {
    EXPECT_EQ(reached(mirror(key + "=7", "java-2.7")), "");
    EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("from Kafka 2.8"), HasSubstr(for_consumer))));
    EXPECT_EQ(reached(mirror(key + "=7", "java-2.8")), "consumer");
  }
  EXPECT_EQ(mirror("A->B.consumer.auto.offset.reset=latest", "java-2.7").consumer.offset_reset, OffsetReset::earliest);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("always sets it to earliest")));
  EXPECT_EQ(mirror("A->B.consumer.auto.offset.reset=latest", "java-2.8").consumer.offset_reset, OffsetReset::latest);
}

TEST_F(Mirrors, AliasesAreResolvedBeforeAnythingElse) {
  const auto config = whole_file(
      "clusters=source, target\nsource->target.enabled=true\nsource.consumer.max.poll.records=3\n"
      "target.producer.batch.size=4\nsource.cluster.alias=old");
  EXPECT_EQ(config.consumer.max_poll_records, 3);
  EXPECT_EQ(config.producer.batch_size, 4);
  EXPECT_EQ(config.topics.source_alias, "old");
  EXPECT_EQ(config.offsets_topic, "mm2-offsets.source.internal");
  EXPECT_EQ(whole_file("clusters=eu, eu.2\neu->eu.2.enabled=true\neu.2.producer.batch.size=4").producer.batch_size, 4);
  mirror("a->B.tasks.max=7\nD.bootstrap.servers=x");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("aliases are A, B, C"), HasSubstr("aliases are A, B, C")));
}

TEST_F(Mirrors, TheOverridePolicyBindsNoDedicatedMirror) {
  EXPECT_EQ(reached(mirror("B.connector.client.config.override.policy=None\nA->B.producer.override.batch.size=7",
                           "java-2.8")),
            "producer");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("always allows overrides")));
}

TEST_F(Mirrors, ATransformNeedsItsKeysUnderTheFlow) {
  EXPECT_THAT(error("transforms=t\ntransforms.t.type=x"), StartsWith("f:1: the connector does not start"));
  mirror("transforms=t\nA->B.transforms.t.type=x");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("transforms is not modelled")));
}

TEST_F(Mirrors, SrmReadsMorePrefixesAndMeasuresLag) {
  EXPECT_FALSE(mirror("replication.records.lag.calc.enabled=true").core.lag_measurement);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("`dialect: srm`")));
  input_.dialect = Dialect::srm;
  for (const std::string key :
       {"offset.flush.timeout.ms", "workers.offset.flush.timeout.ms", "A->B.worker.offset.flush.timeout.ms"}) {
    EXPECT_EQ(reached(mirror(key + "=7")), "worker");
    EXPECT_THAT(warnings(), IsEmpty());
  }
  EXPECT_EQ(reached(mirror("connectors.producer.override.batch.size=7\nB.producer.batch.size=8")), "producer");
  EXPECT_EQ(reached(mirror("A->B.producer.override.batch.size=7\nconnectors.producer.override.batch.size=8")),
            "producer");
  EXPECT_EQ(reached(mirror("B.offset.flush.timeout.ms=7\noffset.flush.timeout.ms=8")), "worker");
  EXPECT_EQ(mirror("").core.lag_measurement.value().period, 0s);
  const auto lag =
      mirror("replication.records.lag.calc.period.ms=15000\nA->B.replication.records.lag.end.offset.timeout.ms=6000")
          .core.lag_measurement.value();
  EXPECT_EQ(lag.period, 15s);
  EXPECT_EQ(lag.timeout, 6s);
  EXPECT_FALSE(mirror("replication.records.lag.calc.enabled=false").core.lag_measurement);
}

}  // namespace
}  // namespace mirrorlab::settings
