#include <numeric>

#include "experiment/groups_topic.hpp"
#include "tests/experiment/support.hpp"

namespace mirrorlab {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;
using Assignment = std::vector<std::vector<int>>;

auto are_near(const std::vector<double>& values) { return Pointwise(DoubleNear(1e-9), values); }

TEST(Reader, ResolvesNamesAndUnits) {
  const auto scenario = with({});
  EXPECT_EQ(scenario.duration, 2min);
  EXPECT_EQ(scenario.sites.at(scenario.pipelines.at(0).site).name, "west");
  EXPECT_EQ(scenario.links.at(0).rtt, 70ms);
  EXPECT_EQ(scenario.links.at(0).bandwidth, 125e6);
  EXPECT_EQ(scenario.loads.at(0).steps.at(0).records_per_second, 2000);
  const auto& fault = scenario.faults.at(0);
  EXPECT_EQ(std::tie(fault.cluster, fault.member, fault.at, fault.lasts), std::tuple(1, 0, Instant{30s}, 40s));
  EXPECT_THAT(scenario.warnings, IsEmpty());
}

TEST(Reader, TheManualsExamplesRead) {
  const auto manual = read_file(MIRRORLAB_SOURCE_DIR "/docs/scenario.md", {});
  const auto block = [&](const std::string& fence) {
    const auto start = manual.find(fence) + fence.size();
    return manual.substr(start, manual.find("```", start) - start);
  };
  const auto scenario = read_text(block("```yaml\n"), {"primary.topics_file=t.csv"}, {{"t.csv", block("```csv\n")}});
  EXPECT_EQ(scenario.loads.size(), 3);
  EXPECT_THAT(scenario.warnings, IsEmpty());
}

TEST(Reader, TakesYamlAsEditorsSaveIt) {
  std::string windows = "\xEF\xBB\xBF---\r\n";
  std::string wide = "\xFF\xFE";
  for (const char letter : std::string(two_sites)) {
    windows += letter == '\n' ? " \t\r\n" : std::string(1, letter);
    wide += {letter, '\0'};
  }
  for (const auto& text : {windows, wide, two_sites + std::string("---\n"), two_sites + std::string("...")}) {
    EXPECT_EQ(read_text(text).faults.at(0).lasts, 40s);
  }
  EXPECT_THAT(complaint([] { read_text(edited("\"3.9\"", "3.10")); }), HasSubstr("no Kafka 3.10"));
}

TEST(Reader, AnOverrideDoesNotLeakThroughAnAlias) {
  auto text = edited("brokers: 3\n", "brokers: 3\n    host: &big {cores: 32, nic: 1 GB/s}\n");
  text = edited("site: west, brokers", "host: *big, site: west, brokers", text);
  text = edited("kind: mirror,", "kind: mirror, host: {cores: 2, <<: *big},", text);
  const auto scenario = read_text(text, {"primary.host.cores=5", "primary.host.nic=2GB/s"});
  EXPECT_EQ(scenario.clusters[0].host.cores, 5);
  EXPECT_EQ(scenario.clusters[1].host.cores, 32);
  EXPECT_EQ(scenario.pipelines[0].host.cores, 2);
  EXPECT_EQ(scenario.pipelines[0].host.nic, 1e9);
}

TEST(Overrides, ReachEveryKindOfKey) {
  const auto scenario =
      with({"duration=1min", "duration=5min", "seed=18446744073709551615", "wan.rtt=140ms", "wan.loss=0.1%",
            "east.rtt=1ms", "dr.tasks=8", "dr.producer.retry.backoff.ms=300", "dr.connector.topics=[a-z].*",
            "primary.topics.orders.config.retention.ms=5000", "primary.topics[a.b].partitions=7", "crash.for=null",
            "dr.host={heap: 8 GiB, rmem_max: 4194304, tcp_rmem: 4096 131072 8388608}", "dr.restart_after=30s",
            "description=[draft] a=b"});
  EXPECT_EQ(scenario.duration, 5min);
  EXPECT_EQ(scenario.seed, UINT64_MAX);
  EXPECT_EQ(scenario.description, "[draft] a=b");
  EXPECT_EQ(scenario.links[0].rtt, 140ms);
  EXPECT_EQ(scenario.links[0].loss, 0.001);
  EXPECT_EQ(scenario.sites[0].rtt, 1ms);
  EXPECT_EQ(scenario.faults[0].lasts, std::nullopt);
  const auto& host = scenario.pipelines[0].host;
  EXPECT_EQ(std::tie(host.heap, host.rmem_max, host.tcp_rmem), std::tuple(8 * GiB, 4 * MiB, 8 * MiB));
  const auto& config = mirror_of(scenario).config;
  EXPECT_EQ(config.max_tasks, 8);
  EXPECT_EQ(config.core.restart_after, 30s);
  EXPECT_EQ(config.producer.connection.retry_backoff, 300ms);
  EXPECT_EQ(config.producer.origins.at("retry.backoff.ms").where.text(), "--set dr.producer.retry.backoff.ms");
  EXPECT_EQ(scenario.clusters[0].topics.at(0).config.retention, 5s);
  EXPECT_EQ(scenario.clusters[0].topics.at(1).assignment.size(), 7);
}

TEST(Overrides, BeatInlineKeysWhichBeatFiles) {
  const Files files{{"a", "num.replica.fetchers=2\nnum.partitions=2\nmin.insync.replicas=2\nfetch.max.bytes=2000"},
                    {"b", "num.replica.fetchers=3\nnum.partitions=3\nmin.insync.replicas=3"}};
  const auto text =
      edited("site: west, brokers",
             "config_file: [a, b], config: {num.replica.fetchers: 4, num.partitions: 4}, site: west, brokers");
  const auto config = read_text(text, {"backup.config.num.replica.fetchers=5"}, files).clusters[1].config;
  EXPECT_EQ(config.fetch_max_bytes, 2000);
  EXPECT_EQ(config.topic_defaults.min_insync_replicas, 3);
  EXPECT_EQ(config.default_partitions, 4);
  EXPECT_EQ(config.replica_fetchers, 5);
  const auto tasks = edited("kind: mirror", "tasks: 2, kind: mirror");
  EXPECT_EQ(mirror_of(read_text(tasks, {"dr.connector.tasks.max=3"})).config.max_tasks, 3);
}

TEST(Topics, ArePlacedInTurn) {
  const auto scenario = with({"primary.config.default.replication.factor=2", "primary.config.num.partitions=2",
                              "primary.topics.events.count=2", "primary.topics.fixed.assignment=[[3, 1]]"});
  const auto& topics = scenario.clusters[0].topics;
  EXPECT_THAT(topic_names(scenario.clusters[0]), ElementsAre("orders", "events-1", "events-2", "fixed"));
  EXPECT_EQ(topics[0].assignment, (Assignment{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {0, 1, 2}}));
  EXPECT_EQ(topics[1].assignment, (Assignment{{1, 2}, {2, 0}}));
  EXPECT_EQ(topics[2].assignment, (Assignment{{0, 1}, {1, 2}}));
  EXPECT_EQ(topics[3].assignment, (Assignment{{2, 0}}));
}

TEST(Mirrors, HaveTheirCoordinatorOnTheLastBrokerThatNoFaultNames) {
  const auto holders = [](const Scenario& scenario) {
    return std::ranges::find_if(scenario.clusters[1].topics, is_groups_topic)->assignment;
  };
  const std::string crash = "faults.crash={kind: broker_crash, where: backup/3, at: 1 s}";
  EXPECT_EQ(holders(with({})), (Assignment{{2, 0, 1}}));
  EXPECT_EQ(holders(with({crash})), (Assignment{{1, 2, 0}}));
  EXPECT_EQ(holders(with({crash, "backup.coordinator=3"})), (Assignment{{2, 0, 1}}));
  EXPECT_THAT(refusal({"dr.worker.session.timeout.ms=4000"}), HasSubstr("group.min.session.timeout.ms"));
  EXPECT_THAT(refusal({"backup.coordinator=4"}), HasSubstr("coordinator"));
  EXPECT_THAT(with({"primary.coordinator=1"}).warnings, testing::Contains(HasSubstr("`coordinator` has no effect")));
}

TEST(Mirrors, CreateTheirTopicsAfterTheUsers) {
  const auto scenario =
      with({"backup.topics.local.partitions=1", "primary.topics.orders.config.max.message.bytes=5000"});
  const auto& backup = scenario.clusters[1];
  EXPECT_THAT(topic_names(backup), ElementsAre("local", "primary.orders", "mm2-offsets.primary.internal",
                                               "__consumer_offsets", "__mirror_maker_topics"));
  EXPECT_EQ(backup.topics[1].assignment, (Assignment{{1, 2}, {2, 0}, {0, 1}, {1, 2}}));
  EXPECT_EQ(backup.topics[1].config.max_message_bytes, 5000);
  const auto& offsets = backup.topics.at(mirror_of(scenario).offsets_topic);
  EXPECT_TRUE(offsets.internal);
  EXPECT_EQ(offsets.assignment.size(), 25);
  EXPECT_EQ(offsets.config.retention, std::nullopt);
}

TEST(Mirrors, KeepAndGrowADeclaredTopic) {
  const auto scenario = with({"backup.topics[primary.orders]={partitions: 2, replication_factor: 3}"});
  EXPECT_EQ(mirror_of(scenario).routes.at(0).target, 0);
  EXPECT_EQ(scenario.clusters[1].topics[0].assignment, (Assignment{{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {0, 1, 2}}));
}

TEST(Mirrors, FitDefaultsToASmallCluster) {
  const auto scenario = with({"backup.brokers=1"});
  for (const auto& topic : scenario.clusters[1].topics) EXPECT_THAT(topic.assignment, testing::Each(ElementsAre(0)));
  EXPECT_THAT(scenario.warnings, Contains(HasSubstr("replication.factor")));
}

TEST(Mirrors, ChainInAnyOrder) {
  const auto text = edited("  dr:", "  onward: {kind: mirror, from: backup, to: third, site: west}\n  dr:");
  const auto scenario =
      read_text(text, {"clusters.third={site: west, brokers: 3}", "backup.topics[primary.orders]={}"});
  EXPECT_THAT(topic_names(scenario.clusters[2]), ElementsAre("backup.primary.orders", "mm2-offsets.backup.internal",
                                                             "__consumer_offsets", "__mirror_maker_topics"));
  EXPECT_EQ(scenario.clusters[2].topics[0].assignment.size(), 4);
}

TEST(Mirrors, RunBothWaysUnlessRecordsWouldCircle) {
  Strings both{"pipelines.back={kind: mirror, from: backup, to: primary, site: east}", "backup.topics.local={}"};
  EXPECT_THAT(topic_names(with(both).clusters[0]), ElementsAre("orders", "backup.local", "mm2-offsets.backup.internal",
                                                               "__consumer_offsets", "__mirror_maker_topics"));

  auto identity = both;
  for (const std::string name : {"dr", "back"}) {
    identity.push_back(name +
                       ".connector.replication.policy.class=org.apache.kafka.connect.mirror.IdentityReplicationPolicy");
  }
  EXPECT_THAT(refusal(identity), HasSubstr("would circle for ever"));

  both.insert(both.end(), {"dr.config_file=one", "back.config_file=two"});
  const Files aliases{{"one", "clusters=A,B\nA.bootstrap.servers=a:1\nB.bootstrap.servers=b:1\nA->B.enabled=true"},
                      {"two", "clusters=C,D\nC.bootstrap.servers=a:1\nD.bootstrap.servers=b:1\nC->D.enabled=true"}};
  EXPECT_THAT(refusal(both, aliases), HasSubstr("ever longer names"));
}

TEST(Cdc, SharesItsLoadAmongItsTopics) {
  const auto scenario =
      with({add_cdc, "primary.topics.audit={}", "capture.to=[primary/orders, primary/a*]", "capture.workers=2",
            "capture.config_file=p", "capture.producer.retries=7", "traffic.into=capture", "traffic.record_size=5MB"},
           {{"p", "retries=3\nlinger.ms=9"}});
  const auto& cdc = std::get<CdcSpec>(scenario.pipelines[1].spec);
  EXPECT_THAT(cdc.topics, ElementsAre(0, 1));
  EXPECT_EQ(std::tie(cdc.producer.retries, cdc.producer.linger), std::tuple(7, 9ms));
  EXPECT_EQ(std::tie(cdc.core.commit_interval, cdc.core.commit_on_failure), std::tuple(1s, false));
  EXPECT_EQ(scenario.loads[0].pipeline, 1);
  EXPECT_THAT(shares_of(scenario.loads[0]), are_near({0.125, 0.125, 0.125, 0.125, 0.5}));
}

TEST(Loads, AreDividedBySkewKeysOrWeights) {
  const auto shares = [](const Strings& overrides) { return shares_of(with(overrides).loads[0]); };
  EXPECT_THAT(shares({"traffic.skew=1"}), are_near({0.48, 0.24, 0.16, 0.12}));
  EXPECT_THAT(shares({"traffic.weights=[3, 0, 1, 0]"}), are_near({0.75, 0.25}));
  EXPECT_THAT(shares({"traffic.keys=1"}), are_near({1}));
  EXPECT_THAT(shares({"traffic.keys=1e9"}), testing::Each(DoubleNear(0.25, 1e-4)));
  // The hottest of a million keys at exponent 1 takes 1 / (ln n + 0.5772) of the load.
  const auto hot = shares({"traffic.keys=1e6", "traffic.skew=1", "primary.topics.orders.partitions=5000"});
  EXPECT_NEAR(std::ranges::max(hot), 0.0695, 0.001);
  EXPECT_NEAR(std::accumulate(hot.begin(), hot.end(), 0.0), 1, 1e-9);
}

TEST(Loads, ScaleStepsAndBacklog) {
  const auto load = with({"load_factor=2", "traffic.backlog=10MB", "traffic.steps=[{at: 1 min, rate: 0}]",
                          "traffic.steps[0].rate=5 records/s"})
                        .loads[0];
  ASSERT_EQ(load.steps.size(), 2);
  EXPECT_EQ(load.steps[0].records_per_second, 4000);
  EXPECT_EQ(std::tie(load.steps[1].at, load.steps[1].records_per_second), std::tuple(Instant{1min}, 10));
  EXPECT_EQ(std::tie(load.backlog, load.backlog_age), std::tuple(20000, 5s));

  const auto still = with({"traffic.rate=null", "traffic.backlog=7 records"}).loads[0];
  EXPECT_EQ(std::tie(still.backlog, still.backlog_age, still.steps.at(0).records_per_second), std::tuple(7, 0s, 0));
}

Scenario with_table(const std::string& csv) { return with({"primary.topics_file=t.csv"}, {{"t.csv", csv}}); }

TEST(TopicTable, ReadsAsSpreadsheetsSaveIt) {
  for (const auto* csv : {
           "topic,partitions,rate,record_size\na.b,2,1.5 MB/s,1500 B",
           "\xEF\xBB\xBF\"Topic\";Partitions;Rate;Record Size\r\n;;;\r\n\"a.b\"; 2 ;1,5 MB/s;1500 B;\r\n\r\n",
           "Our fleet\n\nTOPIC\tpartitions\trate (MB/s)\trecord_size [B]\na.b\t2.0\t1.5\t1 500\nTotal\t2\t1.5\n",
           "sep=,\nnote,topic,partitions,rate,record_size\n\"x,\n\"\"y\"\"\",a.b,2,\"1,500,000 B/s\",\"1,500 B\"\n",
           "id,topic,partitions,rate,record_size\n# one topic\n#1,a.b,2,1.5 MB/s,1500 B",
           "topic,partition,rate,record_size\ra.b,1,500 records/s,1.5 kB\ra.b,0,750 kB/s,1.5 kB\r",
       }) {
    SCOPED_TRACE(csv);
    const auto scenario = with_table(csv);
    EXPECT_THAT(topic_names(scenario.clusters[0]), ElementsAre("orders", "a.b"));
    const auto& load = scenario.loads.at(1);
    EXPECT_EQ(std::tie(load.name, load.record_size, load.steps[0].records_per_second),
              std::tuple("primary/a.b", 1500, 1000));
    EXPECT_THAT(shares_of(load), are_near({0.5, 0.5}));
  }
}

TEST(TopicTable, GivesPartitionsOfDifferentSizesTheirOwnLoads) {
  const auto scenario = with_table("topic,partition,rate,record_size\nt,0,1 kB/s,100 B\nt,1,0,\nt,2,1 kB/s,500 B\n");
  ASSERT_EQ(scenario.loads.size(), 3);
  EXPECT_EQ(scenario.clusters[0].topics[1].assignment.size(), 3);
  const auto& load = scenario.loads[2];
  EXPECT_EQ(std::tie(load.name, load.shares.at(0).partition, load.steps[0].records_per_second),
            std::tuple("primary/t/2", 2, 2));
}

TEST(TopicTable, WarnsOfPartitionsCountedFromOne) {
  EXPECT_THAT(with_table("topic,partition\nt,1\nt,2\n").warnings,
              ElementsAre(HasSubstr("t.csv:2: partition 0 of 't'")));
}

TEST(Faults, RepeatUntilTheLoadsStop) {
  EXPECT_EQ(with({"crash.every=45s"}).faults[0].times, 2);
  EXPECT_EQ(with({"crash.every=44s"}).faults[0].times, 3);
  const auto fault = with({"crash={kind: leader_change, where: backup/primary.orders/3, at: 0}"}).faults[0];
  EXPECT_EQ(std::tie(fault.cluster, fault.topic, fault.partition), std::tuple(1, 0, 3));
  EXPECT_EQ(with({"crash={kind: rolling_restart, where: dr, at: 0, down_each: 1 s}"}).faults[0].pipeline, 0);
  EXPECT_EQ(with({"crash={kind: link_degrade, where: wan, at: 0, loss: 1%}"}).faults[0].loss, 0.01);
}

TEST(Costs, LayerOverThePreset) {
  const auto scenario = with({"costs.record=9us", "costs.broker_request=1ms", "dr.costs={preset: none, poll: 1 us}",
                              "backup.costs.preset=lab.yaml"},
                             {{"lab.yaml", "version: 1\ncosts: {metadata_delay: 1 s}"}});
  EXPECT_EQ(scenario.clusters[0].costs.broker_request, 1ms);
  EXPECT_EQ(scenario.clusters[0].costs.metadata_delay, 30ms);
  EXPECT_EQ(scenario.clusters[1].costs.broker_request, default_costs().broker_request);
  EXPECT_EQ(scenario.clusters[1].costs.metadata_delay, 1s);
  const auto& costs = scenario.pipelines[0].costs;
  EXPECT_EQ(std::tie(costs.record, costs.poll, costs.heap_base), std::tuple(0s, 1us, 0));
}

TEST(Expectations, AreReadInTheMetricsUnits) {
  const auto expectations = with({"expect.dr.lost=0", "expect.dr.topics[orders].rpo_max={min: 500 ms}",
                                  "expect.dr.topics[orders].rpo_max.max=1min", "expect.dr.first_failure_at=null",
                                  "expect.dr.lag_growth.max=-5 records/s", "expect.dr.keeps_up=false"})
                                .expectations;
  ASSERT_EQ(expectations.size(), 5);
  EXPECT_EQ(expectations[0].equals, Value{0});
  EXPECT_EQ(std::tie(expectations[1].metric, expectations[1].min, expectations[1].max),
            std::tuple("dr.topics[orders].rpo_max", 0.5, 60));
  EXPECT_EQ(expectations[2].equals, std::optional(Value{}));
  EXPECT_EQ(expectations[3].max, -5);
  EXPECT_EQ(expectations[4].equals, Value{false});
}

TEST(Warnings, NameEachLikelySlipOnce) {
  const std::vector<std::pair<Strings, std::string>> slips{
      {{"crash.at=2min"}, "starts after the loads have stopped"},
      {{"crash.every=1min", "crash.times=3"}, "still repeats"},
      {{"primary.kafka=null"}, "s.yaml:6: cluster 'primary' names no version"},
      {{"dr.client=null"}, "names no client"},
      {{"dr.producer.compression.type=lz4"}, "no load says how well"},
      {{"dr.costs.broker_request=1ms"}, "move it to a cluster"},
      {{"dr.host.heap=64GiB"}, "larger than the host's memory"},
      {{"primary.topics.ordrs.partitions=8"}, "primary/ordrs: --set adds this as a new topic"},
      {{"backup.config.min.insync.replicas=3"}, "backup/primary.orders: min.insync.replicas is 3, with only 2"},
      {{"loads={}"}, "no load reaches pipeline 'dr'"},
      {{"primary.topics.e.count=9", "traffic.into=primary/*", "dr.connector.topics=orders"},
       "e-4 and 5 more: no pipeline copies this load (for mirror 'dr', not matched by its filter topics=orders)"},
      {{"primary.topics[backup.x]={}", "traffic.into=primary/*"}, "a cycle"},
  };
  for (const auto& [overrides, warning] : slips)
    EXPECT_THAT(with(overrides).warnings, Contains(HasSubstr(warning)).Times(1));
  EXPECT_THAT(with({"pipelines={}"}).warnings, IsEmpty());
}

}  // namespace
}  // namespace mirrorlab
