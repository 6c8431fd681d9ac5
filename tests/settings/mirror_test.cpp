#include "base/random.hpp"
#include "replicator/core/topics.hpp"
#include "settings/catalogue/connect.hpp"
#include "settings/catalogue/java.hpp"
#include "settings/catalogue/librdkafka.hpp"
#include "tests/settings/mirror_support.hpp"

namespace mirrorlab::settings {
namespace {

TEST_F(Mirrors, ConnectImposesItsOwnProducerDefaults) {
  const auto config = mirror("");
  for (const auto& producer : {config.producer, config.offsets_producer}) {
    EXPECT_EQ(producer.acks, Acks::all);
    EXPECT_EQ(producer.connection.max_in_flight, 1);
    EXPECT_EQ(producer.delivery_timeout, 2'147'483'647ms);
    EXPECT_EQ(producer.connection.request_timeout, 30s);
    EXPECT_FALSE(producer.idempotent);
    EXPECT_THAT(producer.origins, IsEmpty());
  }
  EXPECT_EQ(config.producer.max_block, forever);
  EXPECT_EQ(config.consumer.offset_reset, OffsetReset::earliest);
  EXPECT_EQ(mirror("", "java-2.8").producer.connection.request_timeout, 2'147'483'647ms);
  EXPECT_THAT(error("B.producer.delivery.timeout.ms=60000", "java-2.8"),
              AllOf(StartsWith("f:1:"), HasSubstr("set by Connect")));
  EXPECT_TRUE(mirror("B.producer.enable.idempotence=true").producer.idempotent);
}

TEST_F(Mirrors, BehaviourGoesByVersion) {
  for (const std::string name :
       {"java-2.4", "java-2.8", "java-3.0.0", "java-3.0.1", "java-3.0.2", "java-3.1.0", "java-4.1"}) {
    EXPECT_EQ(mirror("", name).producer.idempotent, name == "java-3.0.1") << name;
    EXPECT_THAT(warnings(), IsEmpty()) << name;
  }
  EXPECT_EQ(mirror("", "java-3.0.0").core.commit_style, core::CommitStyle::all_or_nothing);
  EXPECT_EQ(mirror("", "java-3.0.1").core.commit_style, core::CommitStyle::acknowledged_prefix);
  EXPECT_TRUE(mirror("", "java-2.4").contiguous_dealing);
  EXPECT_FALSE(mirror("", "java-2.5").contiguous_dealing);
  EXPECT_TRUE(mirror("errors.tolerance=all", "java-3.2").core.skip_failed_records);
  EXPECT_FALSE(mirror("errors.tolerance=all", "java-3.1").core.skip_failed_records);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("only from Kafka 3.2")));
  EXPECT_THAT(error("", "java-2.3"), StartsWith("scenario:5: there is no MirrorMaker 2"));
}

TEST_F(Mirrors, ExclusionsAndTheirOldNameGoByVersion) {
  EXPECT_THAT(mirror("", "java-2.4").topics.exclude, ElementsAre(R"(.*[\-\.]internal)", R"(.*\.replica)", "__.*"));
  EXPECT_THAT(mirror("", "java-4.0").topics.exclude, ElementsAre(R"(mm2.*\.internal)", R"(.*\.replica)", "__.*"));
  EXPECT_THAT(mirror("topics.blacklist=a, b").topics.exclude, ElementsAre("a", "b"));
  EXPECT_THAT(mirror("A->B.topics.blacklist=a\ntopics.exclude=b").topics.exclude, ElementsAre("b"));
  EXPECT_THAT(warnings(), ElementsAre(StartsWith("f:1: A->B.topics.blacklist is ignored")));
  EXPECT_EQ(mirror("topics.blacklist=a", "java-4.0").topics.exclude.size(), 3);
  EXPECT_THAT(warnings(), ElementsAre(AllOf(HasSubstr("removed in Kafka 4.0"), HasSubstr("write topics.exclude"))));
  mirror("topics.exclude=a", "java-2.6");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("write topics.blacklist")));
}

TEST_F(Mirrors, PatternsThatCannotWorkAreCaught) {
  EXPECT_THAT(error("topics=*"), StartsWith("f:1: pattern 1 of topics cannot be used"));
  mirror("topics=a, b.* # ours");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("pattern 2 of topics holds a blank")));
}

TEST_F(Mirrors, AnEmptyAliasAndSeparatorKeepNames) {
  const auto config = mirror("replication.policy.separator=  \nsource.cluster.alias= \ntarget.cluster.alias=");
  const core::TopicPolicy policy(config.topics);
  EXPECT_EQ(policy.remote_name("sales_B"), "sales_B");
  EXPECT_EQ(policy.select("B.sales"), core::Selection::copied);
  EXPECT_EQ(config.source_alias, "A");
  EXPECT_THAT(error("replication.policy.separator=_ "), HasSubstr("no copy could be created"));
  EXPECT_THAT(error("source.cluster.alias=\"\""), HasSubstr("no copy could be created"));
}

TEST_F(Mirrors, NamingPoliciesAreModelledOrWarnedOf) {
  const std::string identity = "replication.policy.class=org.apache.kafka.connect.mirror.IdentityReplicationPolicy";
  EXPECT_EQ(mirror(identity).topics.naming, core::NamingPolicy::identity);
  EXPECT_THAT(error(identity, "java-2.8"), HasSubstr("new in Kafka 3.0"));
  EXPECT_THAT(error("replication.policy.class=IdentityReplicationPolicy"), HasSubstr("not the full name"));
  mirror(identity + "\nsource.cluster.alias=\ntarget.cluster.alias=");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("copies none")));
  mirror("replication.policy.class=com.example.Policy");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("not modelled")));
}

TEST_F(Mirrors, CheckpointsAndHeartbeatsShareOneWarning) {
  mirror(
      "emit.checkpoints.enabled=true\nemit.heartbeats.interval.seconds=5\nsync.group.offsets.enabled=true\ngroups=.*");
  EXPECT_THAT(warnings(), ElementsAre(AllOf(StartsWith("f:2:"), HasSubstr("2 settings"))));
}

TEST_F(Mirrors, TheFlowIsTheNamedOneOrTheOnlyOneOrTheScenariosOwn) {
  EXPECT_EQ(mirror("").target_alias, "B");
  EXPECT_THAT(error("B->C.enabled=true"), StartsWith("scenario:5: the file enables several flows: A->B, B->C"));
  EXPECT_THAT(file_error("clusters=A,B\nenabled=true"), HasSubstr("A->B, B->A"));
  EXPECT_EQ(whole_file("clusters=backup,primary\nenabled=true").source_alias, "primary");
  EXPECT_THAT(warnings(), IsEmpty());
  whole_file("clusters=backup,primary\nbackup->primary.enabled=true");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("looks swapped")));
  input_.flow = written("flow", "B -> C");
  EXPECT_EQ(mirror("B->C.enabled=true").target_alias, "C");
  EXPECT_THAT(error(""), HasSubstr("B->C is not enabled"));
  input_.flow = written("flow", "A->D");
  EXPECT_THAT(error(""), AllOf(StartsWith("scenario:9:"), HasSubstr("name one of A->B")));
}

TEST_F(Mirrors, AFileThatCopiesNothingSaysWhy) {
  EXPECT_THAT(file_error("A->B.enabled=true"), HasSubstr("no `clusters` key"));
  EXPECT_THAT(file_error("\xEF\xBB\xBF"
                         "clusters=A,B\nA->B.enabled=true"),
              StartsWith("f:1: the file starts with a byte-order mark"));
  for (const std::string aliases : {R"("A, B")", R"("A", "B")", "'A,B'"}) {
    EXPECT_THAT(file_error("clusters=" + aliases + "\nA->B.enabled=true"), HasSubstr("remove the quotes"));
  }
  EXPECT_THAT(file_error("clusters=A,B"), HasSubstr("write A->B.enabled = true"));
  EXPECT_THAT(file_error("clusters=A,B\nA -> B.enabled=true"),
              AllOf(StartsWith("f:2:"), HasSubstr("a blank beside ->")));
  EXPECT_THAT(file_error("clusters=A,B\na->b.enabled=true"), AllOf(StartsWith("f:2:"), HasSubstr("not among A, B")));
  EXPECT_THAT(file_error("clusters=A,B\nA->B.enabled=true # on"), HasSubstr("the comment after"));
  EXPECT_EQ(file_error("clusters=A,B\nA->B.enabled=true "), "no error");
  EXPECT_THAT(file_error("clusters=A,B\nA->B.enabled=true \nemit.heartbeats.enabled=false"),
              AllOf(StartsWith("f:2:"), HasSubstr("no blank after it")));
}

TEST_F(Mirrors, TheScenariosMapsBeatTheFileWithoutComment) {
  input_.consumer = {written("max.poll.records", "1")};
  input_.producer = {written("batch.size", "2")};
  input_.worker = {written("offset.storage.partitions", "3"), written("producer.linger.ms", "4")};
  input_.connector = {written("tasks.max", "5"), written("consumer.fetch.min.bytes", "6")};
  const auto config = mirror(
      "A->B.source.consumer.max.poll.records=9\nA->B.producer.override.batch.size=${SIZE}\noffset.storage.partitions="
      "9\n"
      "A->B.producer.override.linger.ms=9\ntasks.max={{ tasks }}\nA.consumer.fetch.min.bytes=9");
  EXPECT_EQ(config.consumer.max_poll_records, 1);
  EXPECT_EQ(config.producer.batch_size, 2);
  EXPECT_EQ(config.offsets_partitions, 3);
  EXPECT_EQ(config.producer.linger, 4ms);
  EXPECT_EQ(config.max_tasks, 5);
  EXPECT_EQ(config.consumer.fetch_min_bytes, 6);
  EXPECT_EQ(config.connector_origins.at("tasks.max").where.file, "scenario");
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Mirrors, AKeyInTheWrongMapIsPointedToTheRightOne) {
  input_.has_file = false;
  input_.connector = {written("offset.flush.timeout.ms", "7")};
  input_.worker = {written("offset.flush.intervall.ms", "7")};
  input_.producer = {written("lingr.ms", "7")};
  const auto config = whole_file("");
  EXPECT_EQ(config.topics.source_alias, "primary");
  EXPECT_EQ(reached(config), "");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("write offset.flush.interval.ms in the pipeline's `worker` map"),
                                      HasSubstr("write offset.flush.timeout.ms in the pipeline's `worker` map"),
                                      HasSubstr("write linger.ms")));
}

TEST_F(Mirrors, ALibrdkafkaMirrorTakesBothFamiliesKeys) {
  const auto config = mirror(R"(B.producer.buffer.memory=2097152
B.producer.request.timeout.ms=400000
B.producer.batch.num.messages=50
B.producer.send.buffer.bytes=-1
B.producer.max.block.ms=5
B.producer.key.serializer=x
A.consumer.max.poll.records=7
A.consumer.fetch.max.wait.ms=20
A.consumer.auto.offset.reset=none
A.consumer.queued.min.messages=30)",
                             "librdkafka-2.10");
  EXPECT_TRUE(config.producer.idempotent);
  EXPECT_EQ(config.producer.connection.max_in_flight, 5);
  EXPECT_EQ(config.producer.delivery_timeout, 2'147'483'647ms);
  EXPECT_EQ(config.producer.buffer_memory, 2 * MiB);
  EXPECT_EQ(config.producer.connection.request_timeout, 300s);
  EXPECT_EQ(config.producer.ack_timeout, 400s);
  EXPECT_EQ(config.producer.batch_records, 50);
  EXPECT_EQ(config.producer.connection.send_buffer, std::nullopt);
  EXPECT_EQ(config.consumer.max_poll_records, 7);
  EXPECT_EQ(config.consumer.fetch_max_wait, 20ms);
  EXPECT_EQ(config.consumer.offset_reset, OffsetReset::none);
  EXPECT_EQ(config.consumer.queued_records, 30);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("becomes socket.timeout.ms=300000"),
                                      StartsWith("f:5: B.producer.max.block.ms is ignored")));
}

TEST_F(Mirrors, ALibrdkafkaMirrorGivesWayToItsUser) {
  EXPECT_FALSE(mirror("B.producer.enable.idempotence=false", "librdkafka-2.0").producer.idempotent);
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_FALSE(mirror("B.producer.acks=1", "librdkafka-2.0").producer.idempotent);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("turns idempotence off")));
  EXPECT_EQ(mirror("B.producer.socket.timeout.ms=50\nB.producer.request.timeout.ms=60", "librdkafka-2.0")
                .producer.connection.request_timeout,
            50ms);
  EXPECT_THAT(error("B.producer.lingr.ms=1", "librdkafka-2.0"), HasSubstr("write B.producer.linger.ms"));
}

TEST_F(Mirrors, TheWorkingSpellingBeatsWhatTheFileSays) {
  const auto config = mirror("A.consumer.fetch.min.bytes=2");
  EXPECT_EQ(working_spelling(config, MirrorPart::consumer, "fetch.min.bytes"), "A->B.source.consumer.fetch.min.bytes");
  EXPECT_EQ(working_spelling(config, MirrorPart::consumer, "max.poll.records"), for_consumer);
  EXPECT_EQ(working_spelling(config, MirrorPart::producer, "batch.size"), for_producer);
  EXPECT_EQ(working_spelling(config, MirrorPart::worker, "offset.flush.timeout.ms"), "B.offset.flush.timeout.ms");
  EXPECT_EQ(working_spelling(config, MirrorPart::connector, "tasks.max"), "A->B.tasks.max");
}

TEST_F(Mirrors, CopiesTakeTheSourcesSettingsButForThoseExcluded) {
  const Entries source{written("retention.ms", "5"), written("min.insync.replicas", "2")};
  const auto copied = [&](const std::string& lines, std::string_view name) {
    std::string keys;
    for (const auto& entry : copied_topic_entries(mirror(lines, name), source)) keys += entry.key;
    return keys;
  };
  EXPECT_EQ(copied("", "java-3.9"), "retention.ms");
  EXPECT_EQ(copied("config.properties.exclude=retention.*", "java-3.9"), "min.insync.replicas");
  EXPECT_EQ(copied("sync.topic.configs.enabled=false", "java-2.8"), "retention.ms");
  EXPECT_EQ(copied("sync.topic.configs.enabled=false", "java-2.7"), "");
}

TEST_F(Mirrors, TooFewBrokersIsAnErrorOnlyForAFactorThatTheUserSet) {
  const auto check = [&](const std::string& lines, int source, int target) {
    return error_of([&] { check_replication_factors(mirror(lines), source, target, input_.where, warnings_); });
  };
  EXPECT_EQ(check("", 3, 3), "no error");
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_EQ(check("", 3, 1), "no error");
  EXPECT_THAT(warnings(), ElementsAre(AllOf(StartsWith("scenario:5: the target has 1 broker"),
                                            HasSubstr("set replication.factor, "))));
  EXPECT_THAT(check("replication.factor=4", 5, 3), AllOf(StartsWith("f:1:"), HasSubstr("the target has 3 brokers")));
  EXPECT_THAT(check("offset-syncs.topic.replication.factor=3", 1, 3), HasSubstr("the source has 1 broker"));
}

TEST_F(Mirrors, AnyKeyWithAnyValueResolvesOrIsRefusedAsBadInput) {
  std::vector<std::string> keys;
  for (const Catalogue* catalogue : std::initializer_list<const Catalogue*>{
           &worker_keys(), &connector_keys(), &java_producer_keys(), &java_consumer_keys(), &librdkafka_producer_keys(),
           &librdkafka_consumer_keys()}) {
    for (const auto& [name, key] : catalogue->keys()) {
      if (key.type != Type::opaque) keys.push_back(name);
    }
  }
  const std::vector<std::string> prefixes{"",        "A.", "B.", "A->B.", "B.producer.", "A.consumer.", "connectors.",
                                          "workers."};
  const std::vector<std::string> values{"",    "0",    "-1", "1",  "9223372036854775807", "2147483647", "true",
                                        "all", "${X}", "(",  "nan"};
  const std::vector<std::string> clients{"java-2.4", "java-3.0.0", "java-4.1", "librdkafka-2.0", "librdkafka-2.10"};
  Random random(1, "settings");
  const auto any = [&](const std::vector<std::string>& from) {
    return from[random.below(static_cast<int>(from.size()))];
  };
  for (int round = 0; round < 3000; ++round) {
    std::string line = any(prefixes);
    line += any(keys);
    line += "=" + any(values);
    input_.dialect = round % 2 == 0 ? Dialect::apache : Dialect::srm;
    EXPECT_THAT(error(line, any(clients)), testing::AnyOf("no error", StartsWith("f:"), StartsWith("scenario:")))
        << line;
  }
}

}  // namespace
}  // namespace mirrorlab::settings
