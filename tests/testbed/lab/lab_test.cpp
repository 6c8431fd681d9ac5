#include <gmock/gmock.h>

#include "settings/properties.hpp"
#include "testbed/lab/change_log.hpp"
#include "testbed/lab/comparison.hpp"
#include "testbed/lab/config_files.hpp"
#include "testbed/lab/leadership.hpp"
#include "testbed/lab/ledger.hpp"
#include "testbed/lab/refusals.hpp"
#include "testbed/lab/worker_log.hpp"
#include "tests/experiment/support.hpp"

namespace mirrorlab::lab {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::Key;
using testing::Not;
using testing::Pair;

Scenario scenario_with(Words overrides, const std::string& file = "") {
  overrides.insert(overrides.begin(), "primary.topics.orders.partitions=2");
  return with(overrides, {{"file", file}});
}

std::string refusal_of(const Words& overrides, const Options& options = {}) {
  const Scenario scenario = scenario_with(overrides);
  try {
    check_feasible(scenario, options, {2, 4 * MiB, 4 * MiB});
    return "";
  } catch (const InputError& error) {
    return error.diagnostic().text();
  }
}

TEST(Refusals, NameAllThatCannotBeProduced) {
  EXPECT_EQ(refusal_of({"faults.f={kind: link_cut, where: wan, at: 1s}"}), "");
  EXPECT_THAT(refusal_of({"faults.slow={kind: disk_slow, where: backup/1, at: 1s, factor: 2}",
                          "faults.move={kind: leader_change, where: backup, at: 1s, propagation: 5s}",
                          "wan.max_window=1MB", "traffic.record_size=11B"}),
              AllOf(HasSubstr("fault 'slow' (disk_slow)"), HasSubstr("propagation of fault 'move'"),
                    HasSubstr("max_window of link 'wan'"), HasSubstr("record size of load 'traffic'")));
  EXPECT_THAT(refusal_of({"dr.restart_after=5s"}, {.replicator = Replicator::java}), HasSubstr("never restarts"));
  EXPECT_EQ(refusal_of({"dr.restart_after=5s"}), "");
}

TEST(Refusals, MindACapOnlyWhereItClipsABufferOnALink) {
  const std::string large = "dr.consumer.receive.buffer.bytes=1000000";
  EXPECT_THAT(refusal_of({large}), HasSubstr("--set dr.host.rmem_max=4194304"));
  EXPECT_EQ(refusal_of({large, "dr.host.rmem_max=2000000"}), "");
  EXPECT_EQ(refusal_of({large, "dr.site=east"}), "");
}

TEST(Refusals, NameLinearSynTimeoutsOnAKernelWithoutThem) {
  EXPECT_THAT(refusal_of({"dr.host.tcp_syn_linear_timeouts=4"}), HasSubstr("takes Linux 6.5"));
}

TEST(Refusals, AllowOnlyWorkerFaultsOnABorrowedCluster) {
  const Options staging{.bootstrap = {{"backup", "127.0.0.1:1"}}};
  EXPECT_EQ(refusal_of({"primary.site=west", "crash.kind=worker_crash", "crash.where=dr/1"}, staging), "");
  EXPECT_THAT(refusal_of({"primary.site=west"}, staging), HasSubstr("(broker_crash) on a --bootstrap cluster"));
  EXPECT_THAT(refusal_of({}, staging), HasSubstr("link 'wan' with --bootstrap"));
  EXPECT_THAT(refusal_of({}, {.bootstrap = {{"bakcup", "127.0.0.1:1"}}}), HasSubstr("no cluster 'bakcup'"));
}

TEST(ConfigFiles, KeepSpellingsAndDropAddressesAndSecrets) {
  const Scenario scenario =
      scenario_with({"dr.config_file=file", "dr.consumer.max.poll.records=7", "dr.producer.linger.ms=9"}, R"(
clusters = rest, B, C
rest.bootstrap.servers = elsewhere.invalid:9092
B.bootstrap.servers = elsewhere.invalid:9092
C.bootstrap.servers = elsewhere.invalid:9092
rest->B.producer.override.bootstrap.servers = elsewhere.invalid:9092
B.sasl.jaas.config = module required password="elsewhere";
rest->B.enabled = true
rest.consumer.max.poll.records = 100
rest.consumer.fetch.min.bytes = 2
producer.batch.size = 1
)");
  const auto lines =
      mirror_properties(scenario, std::get<MirrorSpec>(scenario.pipelines[0].spec), {"one:1", "two:2", "here"});
  EXPECT_THAT(properties_text(lines), Not(HasSubstr("elsewhere")));
  EXPECT_THAT(lines, testing::IsSupersetOf({Pair("clusters", "rest, B"), Pair("rest.bootstrap.servers", "one:1"),
                                            Pair("B.bootstrap.servers", "two:2"), Pair("producer.batch.size", "1"),
                                            Pair("rest.consumer.fetch.min.bytes", "2"),
                                            Pair("rest->B.consumer.max.poll.records", "7"),
                                            Pair("rest->B.producer.override.linger.ms", "9")}));
  EXPECT_THAT(lines, Not(Contains(Key("rest.consumer.max.poll.records"))));
}

TEST(ConfigFiles, GiveABrokerOnlyWhatBearsOnReplication) {
  const Scenario scenario = scenario_with(
      {"backup.config_file=file"}, "log.dirs=/data\nlisteners=PLAINTEXT://:9092\nnode.id=4\nmin.insync.replicas=2\n");
  EXPECT_EQ(broker_properties(scenario.clusters[1]), (Properties{{"min.insync.replicas", "2"}}));
}

TEST(ConfigFiles, ReadBackAsTheyWere) {
  const Properties written{{"a key=:", " x\\.y\nclusters=z"}};
  settings::Warnings warnings;
  const auto entries = settings::read_properties(properties_text(written), "f", warnings);
  ASSERT_EQ(entries.size(), 1);
  EXPECT_EQ((Properties{{entries[0].key, entries[0].value}}), written);
}

TEST(Payloads, CarryTheirLabelThroughAChangeLog) {
  std::string bytes;
  append_change(bytes, {1, 300, {{70'000, 1LL << 40}, 1000, 250}});
  ASSERT_EQ(std::ssize(bytes), change_size);
  std::string_view unread = bytes;
  const Change change = take_change(unread);
  std::string value;
  PayloadMaker().append(value, change.payload);
  EXPECT_EQ(change.partition, 300);
  EXPECT_EQ(value.size(), 1000);
  EXPECT_EQ(label_of(value), (Label{70'000, 1LL << 40}));
  EXPECT_EQ(value.substr(250), std::string(750, 0));
}

Sighting seen(Duration at, Offset offset, std::int64_t sequence) { return {Instant{at}, offset, {0, sequence}, 100}; }

audit::Tally audited(Ledger& ledger) {
  const audit::PipelinePlan plan{1, {"t"}, {{0, 1}}};
  audit::Audit audit({0s, 10s});
  audit.add_pipeline(plan);
  ledger.replay({plan}, audit, Instant{10s}, [&](Instant now) { audit.sample(now, 0); });
  return audit.conclude(Instant{10s}, 0, {}, std::nullopt).total;
}

TEST(Ledger, CountsACopyThatIsSeenBeforeItsAcknowledgement) {
  Ledger ledger(2);
  ledger.add(1, seen(1s, 0, 0));
  ledger.add(0, seen(2s, 0, 0));
  EXPECT_EQ(audited(ledger).delivered, 1);
}

TEST(Ledger, GoesByTheFinalReading) {
  Ledger ledger(2);
  for (int record = 0; record < 4; ++record) ledger.add(0, seen(1s, record, record));
  for (int record = 0; record < 3; ++record) ledger.add(1, seen(2s, record, record));
  ledger.add(1, seen(3s, 1, 1));  // Read again, which is no duplicate.
  // Record 0 has expired, record 2 was truncated, and record 3 came twice in its place.
  EXPECT_EQ(ledger.settle(1, 1, {seen(10s, 1, 1), seen(10s, 2, 3), seen(10s, 3, 3)}), 1);
  EXPECT_EQ(ledger.log(1)[1].at, Instant{2s});
  const auto tally = audited(ledger);
  EXPECT_EQ(std::tuple(tally.produced, tally.delivered, tally.lost, tally.duplicated), std::tuple(4, 3, 1, 1));
}

TEST(Leadership, FollowsTheControllersDecisions) {
  const Scenario scenario = scenario_with({});
  Journal journal;
  journal.start();
  Leadership leadership(scenario.clusters[0], journal);
  const auto change = [](const std::string& fields) {
    return "DEBUG Replayed partition change PartitionChangeRecord(" + fields + ", replicas=null) for topic orders";
  };
  leadership.hear({change("partitionId=0, topicId=x, isr=[2, 3], leader=2"),
                   change("partitionId=1, topicId=x, isr=[2, 3], leader=-2")});
  EXPECT_FALSE(leadership.is_in_sync(0));
  EXPECT_TRUE(leadership.is_in_sync(1));
  EXPECT_EQ(order_for(leadership.moves_for({})), "orders:0:3:1,2,3 orders:1:3:2,3,1");
  const Fields metrics = leadership.metrics(journal.now());
  EXPECT_EQ(*find_field(metrics, "leader_changes"), Value(Count{1}));
  EXPECT_EQ(*find_field(metrics, "isr_shrinks"), Value(Count{2}));
}

TEST(WorkerLog, TakesAFailuresDeepestCauseAndIgnoresOtherConnectors) {
  const auto signs = WorkerLog().read(
      {"ERROR [t] WorkerSourceTask{id=MirrorHeartbeatConnector-0} Task threw an uncaught and unrecoverable exception.",
       "ERROR [t] WorkerSourceTask{id=MirrorSourceConnector-2} Task threw an uncaught and unrecoverable exception.",
       "ConnectException: Unrecoverable exception from producer send callback", "at somewhere",
       "Caused by: RecordTooLargeException: larger than the max.request.size configuration."});
  ASSERT_EQ(signs.size(), 1);
  EXPECT_EQ(signs[0].task, 2);
  EXPECT_EQ(budget_in(signs[0].error), Budget::request_size);
}

TEST(WorkerLog, SkipsJsonThatIsNotOurs) {
  const auto signs = WorkerLog().read({R"({"kind": 1})", R"({"kind": "commit", "task": 1e308})",
                                       R"({"error": {"type": "x"}})", R"({"kind": "commit", "task": 2})"});
  ASSERT_EQ(signs.size(), 1);
  EXPECT_EQ(signs[0].task, 2);
}

TEST(Comparison, TellsWhatDidNotOccurFromWhatIsNotMeasured) {
  const auto result = [](const Value& rate, const Value& failed_at, const Value& memory) {
    return Result{.metrics = {{"dr.throughput", rate}, {"dr.first_failure_at", failed_at}, {"dr.memory_peak", memory}}};
  };
  const auto metrics =
      compare(result(100.0, {}, {}), {result(130.0, 5.0, 1.0), result(90.0, {}, 1.0), result(110.0, 7.0, 1.0)});
  EXPECT_DOUBLE_EQ(metrics[0].error.value_or(0), 0.1);
  EXPECT_EQ(std::tuple(metrics[0].low, metrics[0].high, metrics[0].in_spread),
            std::tuple(Value(90.0), Value(130.0), true));
  EXPECT_EQ(std::tuple(metrics[1].simulated, metrics[1].measured, metrics[1].in_spread),
            std::tuple(Value(5.0), true, true));
  EXPECT_EQ(std::tuple(metrics[2].measured, metrics[2].in_spread), std::tuple(false, false));
}

}  // namespace
}  // namespace mirrorlab::lab
