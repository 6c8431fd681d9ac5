#include "settings/broker_config.hpp"
#include "tests/settings/support.hpp"

namespace mirrorlab::settings {
namespace {

class Brokers : public SettingsTest {
 protected:
  BrokerConfig broker(std::string_view version, std::string_view text = "") {
    return resolve_broker(parse_kafka_version(version, {}, warnings_), file(text), warnings_);
  }
  TopicConfig topic(std::string_view broker_text, std::string_view text) {
    const auto config = broker("4.1", broker_text);
    return resolve_topic(config, file(text), warnings_);
  }
  std::string broker_error(std::string_view text) {
    return error_of([&] { broker("4.1", text); });
  }
};

TEST_F(Brokers, DefaultsGoByVersion) {
  const auto old = broker("2.4");
  EXPECT_EQ(old.replica_lag_time_max, 10s);
  EXPECT_EQ(old.session_timeout, 6s);
  EXPECT_EQ(old.topic_defaults.max_message_bytes, 1'000'012);
  const auto current = broker("4.1");
  EXPECT_EQ(current.replica_lag_time_max, 30s);
  EXPECT_EQ(current.session_timeout, 9s);
  EXPECT_EQ(current.heartbeat_interval, 2s);
  EXPECT_EQ(current.fetch_max_bytes, 55 * MiB);
  EXPECT_EQ(current.receive_buffer, 102'400);
  EXPECT_EQ(current.leader_rebalance_interval, 300s);
  EXPECT_EQ(current.topic_defaults.max_message_bytes, 1'048'588);
  EXPECT_EQ(current.topic_defaults.retention, 168h);
  EXPECT_EQ(current.topic_defaults.retention_bytes, std::nullopt);
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(Brokers, ZooKeeperRunsBefore33OrWhenNamedBefore4) {
  EXPECT_TRUE(broker("3.2").zookeeper);
  EXPECT_FALSE(broker("3.3").zookeeper);
  const auto named = broker("3.9", "zookeeper.connect={{ hosts }}\nbroker.session.timeout.ms=3000");
  EXPECT_TRUE(named.zookeeper);
  EXPECT_EQ(named.session_timeout, 18s);
  EXPECT_EQ(named.heartbeat_interval, 6s);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("runs under ZooKeeper; fix: use zookeeper.session.timeout.ms")));
  EXPECT_FALSE(broker("3.9", "zookeeper.connect=z\nprocess.roles=controller").zookeeper);
  EXPECT_FALSE(broker("4.0", "zookeeper.connect=z").zookeeper);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("removed in Kafka 4.0")));
}

TEST_F(Brokers, TheFetchWaitMayEqualItsLimitsButNotExceedThem) {
  EXPECT_EQ(broker("4.1", "replica.fetch.wait.max.ms=30000").replica_fetch_wait_max, 30s);
  EXPECT_THAT(broker_error("replica.lag.time.max.ms=499"), StartsWith("f:1: the broker does not start"));
  EXPECT_THAT(broker_error("replica.socket.timeout.ms=499"), StartsWith("f:1: the broker does not start"));
}

TEST_F(Brokers, ValuesThatWouldStallOrStopABrokerAreRefused) {
  for (const char* line : {"log.retention.check.interval.ms=0", "replica.high.watermark.checkpoint.interval.ms=0",
                           "leader.imbalance.check.interval.seconds=0", "broker.heartbeat.interval.ms=0",
                           "broker.session.timeout.ms=2000", "num.replica.fetchers=0", "log.retention.hours=0",
                           "log.segment.bytes=1000", "log.cleanup.policy=deleet", "num.io.threads=many"}) {
    EXPECT_THAT(broker_error(line), StartsWith("f:1:")) << line;
  }
}

TEST_F(Brokers, TheFinestRetentionUnitWins) {
  EXPECT_EQ(broker("4.1", "log.retention.minutes=2\nlog.retention.hours=5").topic_defaults.retention, 2min);
  EXPECT_THAT(warnings(), ElementsAre(StartsWith("f:2: log.retention.hours is ignored")));
  const auto defaults = broker("4.1", "log.retention.hours=168\nlog.retention.ms=7\nlog.roll.hours=2").topic_defaults;
  EXPECT_EQ(defaults.retention, 7ms);
  EXPECT_EQ(defaults.segment_age, 2h);
  EXPECT_EQ(defaults.origins.at("retention.ms").key, "log.retention.ms");
  EXPECT_EQ(defaults.origins.at("segment.ms").key, "log.roll.hours");
  EXPECT_EQ(broker("4.1", "log.retention.hours=-1").topic_defaults.retention, std::nullopt);
  EXPECT_EQ(broker("4.1", "log.retention.hours=2147483647").topic_defaults.retention, forever);
}

TEST_F(Brokers, ATopicsKeysBeatTheBrokers) {
  const auto config = topic("message.max.bytes=5\nmin.insync.replicas=2\nlog.retention.bytes=9",
                            "max.message.bytes=6\nretention.ms=-1\nmessage.timestamp.type=LogAppendTime");
  EXPECT_EQ(config.max_message_bytes, 6);
  EXPECT_EQ(config.min_insync_replicas, 2);
  EXPECT_EQ(config.retention, std::nullopt);
  EXPECT_EQ(config.retention_bytes, 9);
  EXPECT_TRUE(config.log_append_time);
  EXPECT_EQ(config.origins.at("max.message.bytes").key, "max.message.bytes");
  EXPECT_EQ(config.origins.at("retention.bytes").key, "log.retention.bytes");
}

TEST_F(Brokers, OnlyTheDeletePolicyExpiresRecords) {
  EXPECT_EQ(topic("", "cleanup.policy=compact\nretention.ms=5").retention, std::nullopt);
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("not modelled")));
  EXPECT_EQ(topic("log.cleanup.policy=compact", "").retention, std::nullopt);
  EXPECT_EQ(topic("log.cleanup.policy=compact\nlog.retention.hours=3", "cleanup.policy=compact, delete").retention, 3h);
}

TEST_F(Brokers, ABrokerIgnoresAnUnknownKeyButRefusesATopicWithOne) {
  broker("4.1", "retention.ms=5\nnum.replica.fetcher=2");
  EXPECT_THAT(warnings(), ElementsAre(HasSubstr("write log.retention.ms"), HasSubstr("write num.replica.fetchers")));
  EXPECT_THAT(error_of([&] { topic("", "message.max.bytes=5"); }), HasSubstr("write max.message.bytes"));
  EXPECT_THAT(error_of([&] { topic("", "log.retention.hours=5"); }), HasSubstr("write retention.ms, in milliseconds"));
}

TEST_F(Brokers, OnlyKeysThatCouldChangeTheAnswerAreWarnedOf) {
  broker("3.9", R"(node.id=${ID}
listener.name.inner.ssl.keystore.password=${PASSWORD}
log.dirs=/data
offsets.topic.replication.factor=3
num.network.threads=3
num.io.threads=16
compression.type=zstd)");
  EXPECT_THAT(warnings(), ElementsAre(StartsWith("f:7: compression.type is not modelled"),
                                      StartsWith("f:6: num.io.threads is not modelled")));
}

}  // namespace
}  // namespace mirrorlab::settings
