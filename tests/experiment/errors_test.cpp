#include <fmt/core.h>

#include "base/random.hpp"
#include "tests/experiment/support.hpp"

namespace mirrorlab {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

std::string refusal_of_text(const std::string& text) {
  return complaint([&] { read_text(text); });
}

TEST(Errors, CiteTheLineOfTheFile) {
  struct Case {
    std::string from;
    std::string to;
    int line;
    std::string says;
  };
  const std::vector<Case> cases{
      {"version: 1\n", "", 1, "lacks `version`"},
      {"version: 1", "version: 2\nnovel: 1", 1, "version '2'"},
      {"duration", "duraton", 2, "did you mean 'duration'?"},
      {"2 min", "120", 2, "duration: '120' has no unit"},
      {"2 min", "", 2, "`duration` has no value"},
      {"2 min", "2 min\nduration: 1 min", 3, "given twice, first at s.yaml:2"},
      {"2 min", "2 min\ndescription: \"open", 3, "never closed"},
      {"faults:", "description: 'open\nfaults:", 17, "never closed"},
      {"duration: ", "duration:\u00a0", 3, "no-break space"},
      {"2 min", "2 min\n---", 4, "second YAML document"},
      {"2 min", "2 min\ndescription: a: b", 3, "not valid YAML"},
      {"70 ms", "70 MB", 4, "rtt: '70 MB' is not a time"},
      {"rtt: 70 ms, ", "", 4, "lacks `rtt`"},
      {"rtt: 70", "rtt:70", 4, "a space after the colon"},
      {"1 Gbit/s}", "1 Gbit/s", 4, "not closed"},
      {"1 Gbit/s", "1,000 Mbit/s", 4, "remove the comma"},
      {"    brokers", "\tbrokers", 8, "tab"},
      {"    brokers", "    \tbrokers", 8, "tab"},
      {"    kafka:", "    log.retention.ms: 1\n    kafka:", 9, "a map such as `config`"},
      {"replication_factor: 3", "replication_factor: 4", 11, "has 3 brokers"},
      {"primary/orders", "primary/order", 14, "did you mean 'orders'?"},
      {"to: backup", "to: bakup", 16, "did you mean 'backup'?"},
      {"site: west, client", "site: north, client", 16, "no link joins them"},
      {"site: west, client", "client", 16, "lacks `site`"},
      {"kind: mirror", "kind: flink", 16, "flink"},
      {"crash:", "wan:", 18, "also used at s.yaml:4"},
      {"for: 40 s", "for: ", 18, "`for` has no value"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT(refusal_of_text(edited(each.from, each.to)),
                AllOf(StartsWith(fmt::format("s.yaml:{}: ", each.line)), HasSubstr(each.says)));
  }
}

TEST(Errors, CiteTheOverride) {
  const std::vector<std::pair<Strings, std::string>> cases{
      {{"dr.tasks"}, "PATH=VALUE"},
      {{"rd.tasks=1"}, "did you mean 'dr'?"},
      {{"dr.taks=null"}, "did you mean 'tasks'?"},
      {{"faults.crsh=null"}, "no 'crsh' to remove"},
      {{"primary.topics.ordrs=null"}, "no 'ordrs' to remove"},
      {{"dr..tasks=1"}, "not a path"},
      {{"primary.topics[a.b.partitions=1"}, "not a path"},
      {{"primary.topics.a.b.partitions=1"}, "topics[a.b]"},
      {{"duration.x=1"}, "is one value"},
      {{"duration=31d"}, "at most 30 d"},
      {{"warmup=1min", "duration=60s", "warmup=60s"}, "leaves nothing"},
      {{"seed=-1"}, "cannot be a seed"},
      {{"sites.north.rtt=1ms"}, "no cluster, pipeline or link"},
      {{"wan.loss=100%"}, "loses every packet"},
      {{"wan.bandwidth=0"}, "would carry nothing"},
      {{"wan.between=[east, east]"}, "two different sites"},
      {{"links.again={between: [west, east], rtt: 1 ms, bandwidth: 1 MB/s}"}, "same two sites"},
      {{"primary.brokers=2"}, "has 2 brokers"},
      {{"primary.brokers=1001"}, "from 1 to 1,000"},
      {{"primary.config_file=absent"}, "no file 'absent'"},
      {{"primary.topics.e={count: 1000, partitions: 1000}"}, "over 500,000 partitions"},
      {{"primary.topics.caf\u00e9={}"}, "refuse the topic name"},
      {{"primary.topics.a_b={}", "primary.topics[a.b]={}"}, "collides with 'a_b'"},
      {{"primary.topics.e-1={}", "primary.topics.e={count: 2}"}, "'e-1' is also made"},
      {{"primary.topics.orders.assignment=[[1, 2, 3]]"}, "`assignment` makes it 1"},
      {{"primary.topics.e.assignment=[[1, 1]]"}, "twice"},
      {{"primary.topics.e.assignment=[[4]]"}, "from 1 to 3"},
      {{"dr.host.cores=0"}, "from 1 to"},
      {{"dr.to=primary"}, "to itself"},
      {{"dr.costs.preset=non"}, "did you mean 'none'?"},
      {{"dr.bookmark_interval=1s"}, "mirror 'dr' has no key"},
      {{add_cdc, "capture.workers=2"}, "2 workers for 1 topic"},
      {{add_cdc, "capture.to=[primary/orders, backup/primary.orders]"}, "two clusters"},
      {{"traffic.into=dr"}, "nor a cdc or xdr pipeline"},
      {{"traffic.into=primary/x*"}, "matches no topic"},
      {{"traffic.rate=2TB/s"}, "within 1 TB/s"},
      {{"traffic.record_size=2MB"}, "max.message.bytes is 1,048,588"},
      {{"traffic.compression_ratio=0.25"}, "the inverse, 4"},
      {{"traffic.weights=[1, 2]"}, "2 numbers for 4 partitions"},
      {{"traffic.weights=[0, 0, 0, 0]"}, "every weight is 0"},
      {{"traffic.steps=[{at: 2 s, rate: 0}, {at: 1 s, rate: 0}]"}, "time order"},
      {{"traffic.steps=[{at: 0, rate: 0}]"}, "both set the first rate"},
      {{"crash.where=backup/0"}, "from 1 to 3"},
      {{"crash.size=1MB"}, "broker_crash 'crash' has no key 'size'"},
      {{"crash.every=30s"}, "but takes 40 s"},
      {{"crash.times=2"}, "lacks `every`"},
      {{"crash.for=null", "crash.every=30s"}, "cannot repeat"},
      {{"crash={kind: disk_slow, where: backup/1, at: 0}"}, "lacks `factor`"},
      {{"crash={kind: link_degrade, where: wan, at: 0}"}, "changes nothing"},
      {{"crash={kind: worker_crash, where: dr/2, at: 0}"}, "from 1 to 1"},
      {{"crash={kind: large_record, where: traffic, at: 0, size: 2 MB}"}, "would refuse"},
      {{"expect.dr.lots=0"}, "did you mean 'lost'?"},
      {{"expect.backup.lost=0"}, "no metric 'lost'"},
      {{"expect.dr.topics[primary.orders].lost=0"}, "copies no topic"},
      {{"expect.dr.rpo_max.max=15"}, "has no unit"},
      {{"expect.dr.rpo_max={min: 2 s, max: 1 s}"}, "min is above max"},
      {{"expect.dr.bottleneck=socket"}, "socket_window"},
      {{"expect.dr.drain_time="}, "has no value"},
  };
  for (const auto& [overrides, says] : cases) {
    const auto path = overrides.back().substr(0, overrides.back().find('='));
    EXPECT_THAT(refusal(overrides), AllOf(StartsWith("--set " + path + ": "), HasSubstr(says)));
  }
}

TEST(Errors, SayWhyAMirrorCopiesNothing) {
  EXPECT_THAT(refusal({"dr.connector.topics=payments,__.*", "dr.connector.topics.exclude=x", "primary.topics.__a={}"}),
              AllOf(HasSubstr("orders: not matched by its filter"), HasSubstr("__a: internal")));
}

TEST(Errors, CiteTheRowOfATopicTable) {
  const std::string header = "topic;partitions;rate;record_size\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"name,size\n", "t.csv:1: no row names the columns"},
      {"topic,partitions,rate\na,1,1 MB/s", "t.csv:1: the header has no column 'record_size'"},
      {header, "t.csv:1: no row follows"},
      {header + "\na;1;5;1 kB", "t.csv:3: rate: '5' has no unit"},
      {header + "a;1;;1 kB", "t.csv:2: this row has no rate"},
      {header + "a;1;1.500 kB/s;1 kB", "t.csv:2: rate: '1.500 kB/s' may have a decimal mark"},
      {header + "a;1;0;1 kB;extra", "t.csv:2: this row has 5 cells"},
      {header + "a;1;0\n\"b;1;0\nc;1;0", "t.csv:3: a quote"},
      {header + "a;1;0\na;1;0", "t.csv:3: this row repeats what line 2 says"},
      {"topic,partition,rate,record_size\norders,4,1 kB/s,1 kB", "t.csv:2: the scenario gives 'orders' only 4"},
  };
  for (const auto& [csv, says] : cases) {
    EXPECT_THAT(refusal({"primary.topics_file=t.csv"}, {{"t.csv", csv}}), StartsWith(says));
  }
}

TEST(Errors, NeverShowASecret) {
  for (const auto* setting : {"dr.producer.ssl.key.password:hunter2", "dr.producer={ssl.key.password=hunter2}",
                              "dr.producer={ssl.key.password: x,hunter2}", "dr={kind: cdc, ssl.key.password=hunter2}",
                              "dr.producer={ssl.key.password: *hunter2}", "dr.producer=ssl.key.password=hunter2",
                              "dr.producer={password=hunter2, password=hunter2}"}) {
    EXPECT_THAT(refusal({setting}), AllOf(StartsWith("--set dr"), Not(HasSubstr("hunter2"))));
  }
}

TEST(Errors, BoundWhatAFileCanCost) {
  std::string bomb = "a0: &a0 " + std::string(10'000, 'x') + "\n";
  for (int level = 1; level < 20; ++level) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(refusal_of_text(bomb), HasSubstr("aliases expanded"));
  EXPECT_THAT(refusal_of_text("a: &a [*a]"), HasSubstr("its own anchor"));
  EXPECT_THAT(refusal_of_text("a: " + std::string(5000, '[') + std::string(5000, ']')), HasSubstr("32 levels"));
  EXPECT_THAT(refusal_of_text(std::string(5 * MiB, '#')), HasSubstr("larger than 4 MiB"));
  EXPECT_THAT(refusal_of_text(","), HasSubstr("not one YAML document"));
  EXPECT_THAT(refusal_of_text("# nothing\n"), HasSubstr("empty"));
  EXPECT_THAT(refusal_of_text(std::string("a\0b", 3)), HasSubstr("not a text file"));
}

TEST(Errors, ADamagedScenarioIsReadOrRefusedWithAPlace) {
  const Strings scraps{"",   "{", "}", "[", "]", ",", ": ",   "\n",    "\t",   "\"", "'", "&a ",
                       "*a", "-", "/", ".", "0", "#", "null", "1e308", "<<: ", "? ", "|", "\xFF"};
  Random random(1, "damage");
  for (int round = 0; round < 3000; ++round) {
    std::string text = two_sites;
    for (int edits = 1 + random.below(3); edits > 0; --edits) {
      text.replace(random.below(static_cast<int>(text.size())), random.below(6),
                   scraps[random.below(static_cast<int>(scraps.size()))]);
    }
    ASSERT_THAT(refusal_of_text(text), testing::AnyOf("accepted", StartsWith("s.yaml"))) << text;
  }
}

}  // namespace
}  // namespace mirrorlab
