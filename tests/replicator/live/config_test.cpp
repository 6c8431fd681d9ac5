#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "replicator/live/client.hpp"
#include "replicator/live/config/flow_config.hpp"
#include "settings/properties.hpp"

namespace mirrorlab::live {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::Pair;

// Nothing here connects.
const std::string head =
    "clusters=A,B\nA.bootstrap.servers=127.0.0.1:1\nB.bootstrap.servers=PLAINTEXT://127.0.0.1:2 , [::1]:3\n"
    "A->B.enabled=true\n";
const std::string login =
    "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n"
    "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required ";
const std::string providers =
    "config.providers=file,dir,env\n"
    "config.providers.file.class=org.apache.kafka.common.config.provider.FileConfigProvider\n"
    "config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider\n"
    "config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider\n";

class LiveConfig : public testing::Test {
 protected:
  LiveConfig() { std::filesystem::create_directories(folder_); }
  ~LiveConfig() override { std::filesystem::remove_all(folder_); }

  std::vector<FlowConfig> flows(const std::string& text, const std::optional<settings::Entry>& flow = {}) {
    settings::Warnings warnings;
    auto all = read_flows(settings::read_properties(text, "f", warnings), {"f"}, {}, flow, warnings);
    warned_.clear();
    for (const auto& warning : warnings) warned_ += warning.text() + "\n";
    return all;
  }

  FlowConfig flow(const std::string& more) { return flows(head + more).at(0); }

  std::string refusal(const std::string& more, const std::string& first = head) {
    try {
      flows(first + more);
    } catch (const InputError& error) {
      return error.diagnostic().text();
    }
    return "accepted";
  }

  std::string file(const std::string& name, const std::string& bytes) {
    std::ofstream(folder_ + "/" + name) << bytes;
    return folder_ + "/" + name;
  }

  std::string folder_ = testing::TempDir() + "mirrorlab-config-" + std::to_string(getpid());
  std::string warned_;
};

TEST_F(LiveConfig, DefaultsAreSafeAndLibrdkafkaTakesThemAll) {
  const auto config = flow("");
  EXPECT_THAT(warned_, IsEmpty());
  EXPECT_THAT(config.producer, testing::IsSupersetOf(Properties{{"bootstrap.servers", "127.0.0.1:2,[::1]:3"},
                                                                {"enable.idempotence", "true"},
                                                                {"request.required.acks", "-1"},
                                                                {"max.in.flight.requests.per.connection", "5"},
                                                                {"message.max.bytes", "1048576"},
                                                                {"message.timeout.ms", "2147483647"},
                                                                {"queue.buffering.max.kbytes", "32768"}}));
  EXPECT_THAT(config.consumer, Contains(Pair("auto.offset.reset", "earliest")));
  for (const auto* properties : {&config.producer, &config.consumer, &config.offsets_producer}) {
    for (const auto& [key, value] : *properties) EXPECT_EQ(property_problem(key, value), std::nullopt) << key;
  }
}

TEST_F(LiveConfig, WithoutIdempotenceOneRequestIsInFlight) {
  for (const std::string line : {"B.producer.enable.idempotence=false", "B.producer.acks=1"}) {
    EXPECT_THAT(flow(line).producer, AllOf(Contains(Pair("enable.idempotence", "false")),
                                           Contains(Pair("max.in.flight.requests.per.connection", "1"))));
  }
}

TEST_F(LiveConfig, EachKeyReachesOnlyItsOwnClient) {
  const auto config = flow(
      "B.producer.linger.ms=0.5\nB.producer.send.buffer.bytes=65536\nA->B.producer.batch.size=77\n"
      "A.consumer.isolation.level=read_uncommitted\nA.consumer.client.rack=r1\nB.producer.client.id=me\n"
      "A.consumer.enable.partition.eof=true\nB.offset.storage.min.insync.replicas=2\nrefresh.topics.enabled=false");
  EXPECT_THAT(config.producer, testing::IsSupersetOf(Properties{{"queue.buffering.max.ms", "0.5"},
                                                                {"socket.send.buffer.bytes", "65536"},
                                                                {"batch.size", "1000000"},
                                                                {"client.id", "me"}}));
  EXPECT_THAT(config.consumer,
              testing::IsSupersetOf(Properties{{"isolation.level", "read_uncommitted"}, {"client.rack", "r1"}}));
  EXPECT_EQ(config.offsets_config.at(1).key, "min.insync.replicas");
  EXPECT_EQ(config.refresh_interval, forever);
  EXPECT_THAT(warned_, AllOf(HasSubstr("f:7: A->B.producer.batch.size is ignored"), Not(HasSubstr("modelled")),
                             HasSubstr("f:11: A.consumer.enable.partition.eof is not honoured")));
}

TEST_F(LiveConfig, SaysThatItWritesNoHeartbeats) {
  EXPECT_EQ(flows(head + "A->B.emit.heartbeats.enabled=true").size(), 1);
  EXPECT_THAT(warned_, HasSubstr("A->B.emit.heartbeats.enabled is not honoured"));
}

TEST_F(LiveConfig, EveryEnabledFlowRunsUnlessOneIsNamed) {
  EXPECT_EQ(flows(head + "B->A.enabled=true").size(), 2);
  const auto named = flows(head + "B->A.enabled=true", settings::Entry{"", "B->A"});
  ASSERT_EQ(named.size(), 1);
  EXPECT_THAT(named[0].producer, Contains(Pair("bootstrap.servers", "127.0.0.1:1")));
  EXPECT_THAT(refusal("A->B.enabled=false"), HasSubstr("no flow is enabled"));
}

TEST_F(LiveConfig, NoAddressIsGuessed) {
  EXPECT_THAT(refusal("clusters=A,B\nA->B.enabled=true", ""), HasSubstr("cluster A has no address"));
  EXPECT_THAT(refusal("A.bootstrap.servers="), HasSubstr("not a list of addresses"));
  EXPECT_THAT(refusal("A.bootstrap.servers=broker"), HasSubstr("not a list of addresses"));
}

TEST_F(LiveConfig, RefusesWhatWouldChangeTheCopy) {
  for (const std::string line :
       {"A->B.transforms=x\nA->B.transforms.x.type=Mask", "replication.policy.class=com.example.Policy",
        "B.exactly.once.source.support=enabled", "A->B.topic.filter.class=com.example.Filter",
        "A->B.value.converter=org.apache.kafka.connect.json.JsonConverter", "B.producer.transactional.id=x"}) {
    EXPECT_THAT(refusal(line), AllOf(HasSubstr("f:5"), HasSubstr("cannot be honoured"))) << line;
  }
  flow("sync.group.offsets.enabled=true\nsync.topic.acls.enabled=true\nemit.checkpoints.enabled=false");
  EXPECT_THAT(warned_, AllOf(HasSubstr("f:5"), HasSubstr("f:6"), Not(HasSubstr("f:7"))));
}

TEST_F(LiveConfig, SecuritySettingsGoByClusterAndClient) {
  const auto config = flow(login + R"(username='me' password="a\\"b;c";
A.consumer.sasl.jaas.config=x.ScramLoginModule required username=reader password=r;
A.ssl.endpoint.identification.algorithm=
A.ssl.ca.location=/ca
A.ssl.enabled.protocols=TLSv1.3
B.security.protocol=PLAINTEXT)");
  EXPECT_THAT(config.source_admin,
              testing::IsSupersetOf(Properties{{"security.protocol", "sasl_ssl"},
                                               {"sasl.mechanism", "PLAIN"},
                                               {"sasl.username", "me"},
                                               {"sasl.password", "a\"b;c"},
                                               {"ssl.ca.location", "/ca"},
                                               {"ssl.endpoint.identification.algorithm", "none"}}));
  EXPECT_THAT(config.consumer, Contains(Pair("sasl.username", "reader")));
  EXPECT_THAT(config.producer, Not(Contains(Key("sasl.password"))));
  EXPECT_THAT(warned_, AllOf(HasSubstr("A.ssl.enabled.protocols is not honoured"), Not(HasSubstr("ssl.ca.location"))));
}

TEST_F(LiveConfig, RefusesCredentialsThatItCannotUseAndQuotesNone) {
  const auto tls = std::string("security.protocol=SSL\nssl.truststore.password=sesame\n");
  const std::vector<std::pair<std::string, std::string>> cases{
      {login + R"(username="me" password="sesame")", "not a whole JAAS line"},
      {login + R"(password="sesame";)", "not a whole JAAS line"},
      {login + R"(username=me password=sesame tokenauth=true;)", "delegation tokens"},
      {login + "\nsasl.jaas.config=x.IAMLoginModule required key=sesame;", "only PlainLoginModule"},
      {login + "username=me password=sesame;\nsasl.login.class=x.Login", "no Java classes"},
      {tls + "ssl.truststore.location=" + file("old.jks", "\xFE\xED\xFE\xED"), "keytool -importkeystore"},
      {tls + "ssl.keystore.location=" + file("junk", "sesame"), "neither PEM nor PKCS12"},
      {tls + "ssl.keystore.location=" + folder_ + "/absent", "cannot read"},
      {tls + "ssl.keystore.key=sesame", "no whole PEM block"},
      {"security.protocol=TLS", "names no protocol"}};
  for (const auto& [lines, cause] : cases)
    EXPECT_THAT(refusal(lines), AllOf(HasSubstr(cause), Not(HasSubstr("sesame"))));
}

TEST_F(LiveConfig, ExpandsPlaceholders) {
  setenv("MIRRORLAB_TEST_TASKS", "4", 1);
  file("password", "${not:again}");
  const auto config = flow(providers + "tasks.max=${env:MIRRORLAB_TEST_TASKS}\n" + login + "username=\"${file:" +
                           file("users", "name=me") + ":name}\" password=\"${dir:" + folder_ + ":password}\";");
  EXPECT_EQ(config.mirror.max_tasks, 4);
  EXPECT_THAT(config.producer,
              testing::IsSupersetOf(Properties{{"sasl.username", "me"}, {"sasl.password", "${not:again}"}}));

  EXPECT_THAT(refusal("name=${vault:a:b}"), HasSubstr("not listed in config.providers"));
  EXPECT_THAT(refusal(providers + "name=${env:MIRRORLAB_TEST_UNSET}"), HasSubstr("has no MIRRORLAB_TEST_UNSET"));
  EXPECT_THAT(refusal(providers + "name=${file:" + folder_ + "/users:age}"), HasSubstr("has no key age"));
  EXPECT_THAT(refusal(providers + "config.providers.env.param.allowlist.pattern=X.*\nname=${env:MIRRORLAB_TEST_TASKS}"),
              HasSubstr("allowlist.pattern"));
  EXPECT_THAT(refusal(providers + "config.providers.dir.param.allowed.paths=" + folder_ +
                      "/sub\nname=${dir:" + folder_ + "/sub:../password}"),
              HasSubstr("allowed.paths"));
}

}  // namespace
}  // namespace mirrorlab::live
