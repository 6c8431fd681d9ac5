#include "tests/settings/support.hpp"

namespace mirrorlab::settings {
namespace {

class Clients : public SettingsTest {
 protected:
  ProducerConfig producer(std::string_view name, std::string_view text = "") {
    return resolve_producer(client(name), file(text), warnings_);
  }
  ConsumerConfig consumer(std::string_view name, std::string_view text = "") {
    return resolve_consumer(client(name), file(text), warnings_);
  }
  std::string producer_error(std::string_view name, std::string_view text) {
    return error_of([&] { producer(name, text); });
  }
  std::string consumer_error(std::string_view name, std::string_view text) {
    return error_of([&] { consumer(name, text); });
  }
};

TEST_F(Clients, NamesAreReadAndHeldToWhatIsModelled) {
  EXPECT_EQ(client("java-3.6.0").version, (Version{3, 6, 0}));
  EXPECT_EQ(client("librdkafka-2.14").name(), "librdkafka-2.14");
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_EQ(client("java-4.3").name(), "java-4.1");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("runs as 4.1")));
  for (const char* name : {"java", "java-3", "go-1.2", "java-0.10", "java-2.9", "librdkafka-1.9", ""}) {
    EXPECT_THAT(error_of([&] { client(name); }), StartsWith("scenario:1:")) << name;
  }
}

TEST_F(Clients, JavaDefaultsGoByVersion) {
  const auto oldest = producer("java-2.0");
  EXPECT_EQ(oldest.retries, 0);
  EXPECT_EQ(oldest.delivery_timeout, forever);
  EXPECT_EQ(oldest.connection.setup_timeout, forever);
  const auto old = producer("java-2.8");
  EXPECT_EQ(old.retries, 2'147'483'647);
  EXPECT_EQ(old.delivery_timeout, 120s);
  EXPECT_EQ(old.acks, Acks::leader);
  EXPECT_FALSE(old.idempotent);
  EXPECT_EQ(producer("java-2.7").connection.setup_timeout_max, 127s);
  EXPECT_EQ(producer("java-3.6").connection.retry_backoff_max, 100ms);
  EXPECT_EQ(producer("java-3.7").connection.retry_backoff_max, 1s);
  EXPECT_EQ(producer("java-3.9").linger, 0ms);
  EXPECT_EQ(producer("java-4.0").linger, 5ms);
  EXPECT_EQ(producer("java-4.1").connection.receive_buffer, 32 * KiB);
  EXPECT_EQ(consumer("java-4.1").connection.receive_buffer, 64 * KiB);
  EXPECT_EQ(consumer("java-4.1", "receive.buffer.bytes=-1").connection.receive_buffer, std::nullopt);
}

TEST_F(Clients, CdcCase10IdempotenceConflictsAreErrorsIfAskedForAndWarningsIfNot) {
  for (const std::string conflict : {"acks=1", "retries=0", "max.in.flight.requests.per.connection=6"}) {
    for (const char* name : {"java-2.8", "java-3.9", "librdkafka-2.0"}) {
      EXPECT_THAT(producer_error(name, "enable.idempotence=true\n" + conflict),
                  AllOf(StartsWith("f:2:"), HasSubstr(conflict + " cannot go with enable.idempotence=true")));
    }
    EXPECT_FALSE(producer("java-3.9", conflict).idempotent);
    EXPECT_THAT(warnings(), ElementsAre(StartsWith("f:1: " + conflict + " silently turns idempotence off")));
  }
  EXPECT_EQ(producer("java-3.9", "acks=1\nenable.idempotence=false").acks, Acks::leader);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Clients, TooManyInFlightIsAnErrorFromJava4) {
  EXPECT_THAT(producer_error("java-4.0", "max.in.flight.requests.per.connection=6"), HasSubstr("does not start"));
  EXPECT_EQ(producer("java-4.0", "max.in.flight.requests.per.connection=6\nenable.idempotence=false")
                .connection.max_in_flight,
            6);
}

TEST_F(Clients, IdempotenceChangesTheDefaultsThatItNeeds) {
  const auto java = producer("java-2.0", "enable.idempotence=TRUE ");
  EXPECT_EQ(java.acks, Acks::all);
  EXPECT_EQ(java.retries, 2'147'483'647);
  EXPECT_EQ(producer("java-0.11", "enable.idempotence=true").connection.max_in_flight, 1);
  EXPECT_EQ(producer("librdkafka-2.3", "enable.idempotence=1").connection.max_in_flight, 5);
  EXPECT_EQ(producer("librdkafka-2.3").connection.max_in_flight, 1'000'000);
}

TEST_F(Clients, TwoJavaReleasesIgnoreTheirIdempotenceDefault) {
  for (const char* name : {"java-3.0.0", "java-3.1.0"}) {
    EXPECT_FALSE(producer(name).idempotent);
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("through a bug")));
    EXPECT_TRUE(producer(name, "enable.idempotence=true").idempotent);
  }
  for (const char* name : {"java-3.0.1", "java-3.0", "java-3.1.1"}) EXPECT_TRUE(producer(name).idempotent);
}

TEST_F(Clients, TransactionsNeedIdempotenceAndAreNotModelled) {
  for (const char* name : {"java-2.8", "java-4.1", "librdkafka-2.3"}) {
    EXPECT_TRUE(producer(name, "transactional.id=t").idempotent);
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("transactional.id is not modelled")));
    EXPECT_THAT(producer_error(name, "transactional.id=t\nenable.idempotence=false"), HasSubstr("cannot go with"));
  }
}

TEST_F(Clients, JavasDeliveryTimeoutMustCoverOneAttempt) {
  EXPECT_THAT(producer_error("java-3.9", "linger.ms=1\ndelivery.timeout.ms=30000"),
              AllOf(StartsWith("f:2:"), HasSubstr("request.timeout.ms=30000 (the default)"), HasSubstr("to 30001")));
  EXPECT_EQ(producer("java-3.9", "delivery.timeout.ms=30000").delivery_timeout, 30s);
  EXPECT_EQ(producer("java-3.9", "request.timeout.ms=200000\nlinger.ms=7").delivery_timeout, 200'007ms);
  EXPECT_EQ(producer("java-3.9", "linger.ms=9223372036854775807").delivery_timeout, 2'147'483'647ms);
}

TEST_F(Clients, ACappedBackOffIsWarnedOf) {
  for (const char* name : {"java-3.7", "librdkafka-2.3"}) {
    EXPECT_EQ(producer(name, "retry.backoff.ms=5000").connection.retry_backoff_max, 1s);
    EXPECT_THAT(warnings(), ElementsAre(HasSubstr("every wait is 1000 ms; fix: set retry.backoff.max.ms to 5000")));
  }
  for (const char* name : {"java-3.6", "librdkafka-2.2"}) {
    EXPECT_EQ(producer(name, "retry.backoff.ms=5000").connection.retry_backoff_max, 5s);
    EXPECT_THAT(warnings(), IsEmpty());
  }
}

TEST_F(Clients, ReconnectBackOffsDifferByFamily) {
  EXPECT_EQ(producer("java-3.9", "reconnect.backoff.ms=200").connection.reconnect_backoff_max, 200ms);
  EXPECT_EQ(producer("librdkafka-2.0", "reconnect.backoff.ms=200").connection.reconnect_backoff_max, 10s);
  const auto* const inverted = "reconnect.backoff.ms=900\nreconnect.backoff.max.ms=300";
  EXPECT_EQ(producer("java-3.6", inverted).connection.reconnect_backoff, 900ms);
  EXPECT_EQ(producer("java-3.7", inverted).connection.reconnect_backoff, 300ms);
  EXPECT_THAT(producer_error("librdkafka-2.0", inverted), HasSubstr("does not start"));
}

TEST_F(Clients, LibrdkafkaHasItsOwnNamesAndUnits) {
  const auto config = producer("librdkafka-2.3", R"(linger.ms=0.5
message.send.max.retries=7
delivery.timeout.ms=0
queue.buffering.max.kbytes=2
socket.timeout.ms=1500
request.timeout.ms=1000
compression.type=LZ4
max.in.flight=3
retry.backoff.ms=300)");
  EXPECT_EQ(config.linger, 500us);
  EXPECT_EQ(config.retries, 7);
  EXPECT_EQ(config.delivery_timeout, forever);
  EXPECT_EQ(config.buffer_memory, 2048);
  EXPECT_EQ(config.connection.request_timeout, 1500ms);
  EXPECT_EQ(config.ack_timeout, 1s);
  EXPECT_EQ(config.compression, Compression::lz4);
  EXPECT_EQ(config.connection.max_in_flight, 3);
  EXPECT_EQ(config.connection.leader_query_interval, 300ms);
  EXPECT_EQ(config.connection.send_buffer, std::nullopt);
  EXPECT_EQ(config.origins.at("retries").where.line, 2);
  EXPECT_EQ(config.origins.at("queue.buffering.max.ms").key, "linger.ms");
  EXPECT_THAT(warnings(), IsEmpty());
  EXPECT_EQ(producer("librdkafka-2.0", "retry.backoff.ms=300").connection.leader_query_interval, 250ms);
}

TEST_F(Clients, LibrdkafkaRefusesWhatItDoesNotKnow) {
  EXPECT_THAT(producer_error("librdkafka-2.3", "buffer.memory=1"),
              HasSubstr("write queue.buffering.max.kbytes, in KiB"));
  EXPECT_THAT(consumer_error("librdkafka-2.3", "fetch.max.wait.ms=1"), HasSubstr("write fetch.wait.max.ms"));
  EXPECT_THAT(producer_error("librdkafka-2.3", "max.block.ms=1"), HasSubstr("nothing like it"));
  EXPECT_THAT(producer_error("librdkafka-2.3", "lingr.ms=1"), HasSubstr("write linger.ms"));
  EXPECT_THAT(producer_error("librdkafka-2.0", "retry.backoff.max.ms=1"), HasSubstr("new in librdkafka 2.3"));
  EXPECT_THAT(producer_error("librdkafka-2.0", "socket.send.buffer.bytes=-1"), HasSubstr("from 0 to 100000000"));
  producer("librdkafka-2.3", "fetch.min.bytes=5");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("a setting of the librdkafka consumer")));
}

TEST_F(Clients, LibrdkafkasCrossKeyRulesHold) {
  EXPECT_EQ(producer("librdkafka-2.3", "message.timeout.ms=3").linger, 2900us);
  EXPECT_THAT(producer_error("librdkafka-2.3", "message.timeout.ms=3\nlinger.ms=3"), HasSubstr("does not exceed"));
  EXPECT_THAT(producer_error("librdkafka-2.3", "enable.gapless.guarantee=true"), HasSubstr("cannot go with"));
  EXPECT_THAT(producer_error("librdkafka-2.3", "enable.idempotence=true\nqueue.buffering.backpressure.threshold=2"),
              HasSubstr("cannot go with"));
  EXPECT_EQ(consumer("librdkafka-2.3", "queued.max.messages.kbytes=2048").fetch_max_bytes, 2 * MiB);
  EXPECT_EQ(consumer("librdkafka-2.3", "queued.max.messages.kbytes=1").fetch_max_bytes, 1'000'000);
  EXPECT_THAT(consumer_error("librdkafka-2.3", "fetch.max.bytes=999999"), HasSubstr("to 1000000"));
  EXPECT_THAT(consumer_error("librdkafka-2.3", "receive.message.max.bytes=52428800"), HasSubstr("to 52429312"));
  EXPECT_THAT(consumer_error("librdkafka-2.3", "max.poll.interval.ms=44999"), HasSubstr("is less than"));
  EXPECT_EQ(consumer("librdkafka-2.3", "auto.offset.reset=smallest").offset_reset, OffsetReset::earliest);
}

TEST_F(Clients, GroupTimersMatterOnlyInAGroup) {
  EXPECT_THAT(consumer_error("java-3.9", "group.id=g\nsession.timeout.ms=3000"), HasSubstr("does not start"));
  EXPECT_EQ(consumer_error("java-3.9", "session.timeout.ms=3000"), "no error");
}

TEST_F(Clients, SlipsRemovedKeysAndFutureKeysAreToldApart) {
  producer("java-2.0", "bach.size=1\ndelivery.timeout.ms=1\nqueue.buffering.max.ms=1\nproducer.type=async");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("not a setting of the Java producer; fix: write batch.size"),
                                      HasSubstr("new in Kafka 2.1, and this is 2.0"), HasSubstr("write linger.ms"),
                                      HasSubstr("remove it")));
  producer("java-4.0", "auto.include.jmx.reporter=false");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("removed in Kafka 4.0")));
}

TEST_F(Clients, KeysOutsideTheModelSpeakOnlyIfTheyCouldMatter) {
  consumer("java-3.9",
           "bootstrap.servers=${HOSTS}\nssl.key.password={{ x }}\nisolation.level=read_uncommitted\nclient.id=a b");
  EXPECT_THAT(warnings(), IsEmpty());
  consumer("java-3.9", "isolation.level=read_committed");
  EXPECT_THAT(warnings(), ElementsAre(StartsWith("f:1: isolation.level is not modelled: ")));
}

TEST_F(Clients, APlaceholderInAModelledKeyNeedsAValueFromElsewhere) {
  for (const std::string placeholder : {"${file:/x:y}", "${SIZE}", "{{ size }}"}) {
    EXPECT_THAT(producer_error("java-3.9", "batch.size=" + placeholder), AllOf(StartsWith("f:1:"), HasSubstr("--set")));
    auto entries = file("batch.size=" + placeholder);
    entries.push_back({"batch.size", "77", {"--set"}});
    EXPECT_EQ(resolve_producer(newest_client(), entries, warnings_).batch_size, 77);
  }
}

TEST_F(Clients, BadValuesAreRefusedAtTheirLine) {
  EXPECT_THAT(producer_error("java-3.9", "retries=4 # four"), HasSubstr("the comment after retries"));
  for (const char* line :
       {"batch.size=64k", "batch.size=2147483648", "batch.size=", "linger.ms=0.5", "retries=-1", "acks=ALL",
        "acks=\"1\"", "enable.idempotence=yes", "send.buffer.bytes=0", "request.timeout.ms=0",
        "connections.max.idle.ms=0", "buffer.memory=100", "compression.type=zstd"}) {
    EXPECT_THAT(producer_error("java-2.0", line), StartsWith("f:1:")) << line;
  }
  EXPECT_THAT(consumer_error("java-4.1", "auto.offset.reset=by_duration:PT1H"), HasSubstr("not modelled"));
}

TEST_F(Clients, AWaitOfZeroCannotStopSimulatedTime) {
  EXPECT_EQ(consumer("java-3.9", "fetch.max.wait.ms=0").fetch_max_wait, 1ms);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("simulated as 1")));
  EXPECT_EQ(producer("java-3.9", "metadata.max.age.ms=0").connection.metadata_max_age, 100ms);
}

}  // namespace
}  // namespace mirrorlab::settings
