#include "testbed/plan/plan.hpp"

#include <algorithm>
#include <array>

#include "testbed/plan/files/tree_edit.hpp"
#include "testbed/sweep/points.hpp"
#include "tests/scenarios/setups.hpp"

namespace mirrorlab::plan {
namespace {

using runs::Overrides;
using runs::operator+;

// Nothing costs anything but a task's record, so that each figure below can be worked out by hand.
ScenarioSource mirror(const Overrides& overrides) {
  return {.name = "test.yaml",
          .text = R"(
version: 1
duration: 16 s
warmup: 4 s
drain: 0 s
tick: 50 ms
costs: {preset: none}
links:
  wan: {between: [east, west], rtt: 100 ms, bandwidth: 10 Gbit/s}
clusters:
  primary: {site: east, brokers: 1, kafka: "4.1", topics: {orders: {partitions: 6, replication_factor: 1}}}
  backup: {site: west, brokers: 1, kafka: "4.1"}
loads:
  traffic: {into: primary/orders, rate: 1 MB/s, record_size: 1 kB}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: east, client: java-4.1, connector: {replication.factor: 1}}
)",
          .overrides = overrides};
}

Estimate estimate_of(const Overrides& overrides, Duration outage = {}) {
  auto source = mirror(overrides);
  return estimate(read_scenario(source), outage);
}

const Overrides nearby{"wan.rtt=0.1ms"};
const Overrides wide{"dr.producer.send.buffer.bytes=-1", "backup.config.socket.receive.buffer.bytes=-1",
                     "dr.producer.batch.size=1000000", "dr.producer.max.in.flight.requests.per.connection=5"};

struct Limit {
  const char* name;
  Overrides overrides;
  Cause cause;
  double throughput;
};

TEST(Estimate, FindsEachLimitAndItsThroughput) {
  const std::vector<Limit> limits{
      {"a batch of 16 records a partition and round trip", {}, Cause::in_flight, 6 * 16e3 / 0.1},
      {"two windows of 1.2 x 102,400 B a request", {"dr.producer.batch.size=32768"}, Cause::in_flight, 6 * 32e3 / 0.2},
      {"a consumer's window of 1.2 x 65,536 B", {"dr.site=west"}, Cause::socket_window, 78'643 / 1.0126 / 0.1},
      {"one thread", nearby + Overrides{"dr.costs.record=1ms"}, Cause::task_thread, 1e6},
      {"two cores", nearby + Overrides{"dr.costs.record=1ms", "dr.tasks=6", "dr.host.cores=2"}, Cause::cpu, 2e6},
      {"the link", wide + Overrides{"wan.bandwidth=2MB/s", "dr.tasks=3"}, Cause::link, 2e6 / 1.009},
      {"the link, compressed",
       wide + Overrides{"wan.bandwidth=2MB/s", "dr.tasks=3", "traffic.compression_ratio=3",
                        "dr.producer.compression.type=lz4"},
       Cause::link, 6e6 / 1.009},
      {"a disk", wide + Overrides{"backup.host.disk=3MB/s"}, Cause::disk, 3e6 / 1.009},
      {"a NIC", wide + Overrides{"dr.host.nic=4MB/s", "dr.tasks=6"}, Cause::nic, 4e6 / 1.0126},
      {"a follower's window of 1.2 x 65,536 B",
       wide + Overrides{"backup.brokers=2", "dr.connector.replication.factor=2", "dr.producer.acks=1", "west.rtt=50ms"},
       Cause::replication, 2 * 78'643 / 1.009 / 0.05},
      {"a heap that the buffer overflows", {"dr.host.heap=20MiB"}, Cause::memory, 0},
  };
  for (const auto& [name, overrides, cause, throughput] : limits) {
    const auto dr = estimate_of(overrides + Overrides{"traffic.rate=20MB/s"}).pipelines.front();
    EXPECT_FALSE(dr.keeps_up()) << name;
    EXPECT_EQ(name_of(dr.resources.front().cause), name_of(cause)) << name;
    EXPECT_NEAR(dr.throughput, throughput, 0.02 * throughput) << name;
  }
}

TEST(Estimate, LetsTheWorstTaskDecide) {
  const Overrides busy = nearby + Overrides{"dr.costs.record=1ms", "traffic.rate=3600 records/s"};
  // Four or five tasks leave one with two of the six partitions, just as three do.
  for (const char* tasks : {"dr.tasks=3", "dr.tasks=4", "dr.tasks=5"})
    EXPECT_NEAR(estimate_of(busy + Overrides{tasks}).pipelines.front().load_limit, 1 / 1.2, 0.01) << tasks;
  EXPECT_NEAR(estimate_of(busy + Overrides{"dr.tasks=4"}).pipelines.front().throughput, 2e6 + 2 * 600e3, 2e4);

  const auto hot = estimate_of(busy + Overrides{"dr.tasks=6", "traffic.weights=[1, 1, 5, 1, 1, 1]"}).pipelines.front();
  EXPECT_NEAR(hot.load_limit, 1 / 1.8, 0.01);
  EXPECT_EQ(hot.resources.front().hot_partition, "orders-2");
}

TEST(Estimate, TakesThePeakAndPassesAShortfallDownAChain) {
  const auto chain = estimate_of(
      {"traffic.steps=[{at: 5 s, rate: 3 MB/s}, {at: 6 s, rate: 0}]", "clusters.third={site: west, brokers: 1}",
       "pipelines.on={kind: mirror, from: backup, to: third, site: west, connector: {replication.factor: 1}}"});
  EXPECT_NEAR(chain.of("dr")->offered, 3e6, 1);
  EXPECT_NEAR(chain.of("on")->offered, 960e3, 1e4);
  EXPECT_NEAR(chain.of("on")->throughput, 960e3, 1e4);
}

TEST(Estimate, CatchesUpWhenTheSimulationDoes) {
  const Overrides behind =
      nearby + Overrides{"dr.costs.record=1ms", "traffic.rate=600 records/s", "traffic.backlog=4000 records"};
  EXPECT_NEAR(estimate_of(behind).pipelines.front().catch_up_time.value_or(0), 10, 0.2);
  EXPECT_NEAR(estimate_of(behind, 10s).pipelines.front().catch_up_time.value_or(0), 25, 0.5);
  EXPECT_EQ(estimate_of(behind + Overrides{"load_factor=2"}).pipelines.front().catch_up_time, std::nullopt);

  const Result result = runs::run(mirror(behind));
  const auto& lag = std::ranges::find(result.timeline, "dr.lag", &Series::name)->values;
  const auto caught_up = std::find_if(lag.begin() + 1, lag.end(), [](double records) { return records < 100; });
  EXPECT_NEAR(result.timeline.front().values.at(caught_up - lag.begin()), 10, 1.5);
}

struct SmallSpace {
  const char* name;
  Overrides overrides;
  std::vector<std::string> vary;  // Lists, each with the scenario's own value first.
};

// Workers, tasks, heap and changes.
std::array<double, 4> cost_of(const Overrides& overrides, int changes) {
  auto source = mirror(overrides);
  const Pipeline dr = read_scenario(source).pipelines.front();
  return {1.0 * dr.workers, 1.0 * std::get<MirrorSpec>(dr.spec).config.max_tasks, static_cast<double>(dr.host.heap),
          1.0 * changes};
}

class Exhaustive : public testing::TestWithParam<SmallSpace> {};

TEST_P(Exhaustive, SweepFindsNothingCheaperThanThePlan) {
  const auto& [name, overrides, vary] = GetParam();
  std::vector<sweep::Point> points{{}};
  for (const auto& axis : vary) points = sweep::cross(points, sweep::parse_axis(axis));
  std::optional<std::array<double, 4>> cheapest;
  int passing = 0;
  for (const sweep::Point& point : points) {
    Overrides changes;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      if (point[axis] != points.front()[axis]) changes.push_back(point[axis].path + "=" + point[axis].value);
    }
    const auto passes = [&](const char* seed) { return runs::run(mirror(overrides + changes), {seed}).passed(); };
    if (!passes("seed=1") || !passes("seed=2")) continue;
    ++passing;
    const auto cost = cost_of(overrides + changes, static_cast<int>(changes.size()));
    cheapest = std::min(cost, cheapest.value_or(cost));
  }
  ASSERT_GT(passing, 1) << "there is a choice to make";
  ASSERT_NE(cheapest, cost_of(overrides, 0)) << "something has to change";

  for (const std::size_t most_listed : {1024, 0}) {
    const Plan plan = find_plan(mirror(overrides), {.vary = vary, .seeds = 2, .most_listed = most_listed});
    Overrides changes;
    for (const Change& change : plan.changes) changes.push_back(change.path + "=" + change.to);
    EXPECT_TRUE(plan.feasible);
    EXPECT_EQ(plan.exhaustive, most_listed > 0);
    EXPECT_EQ(cost_of(overrides + changes, static_cast<int>(changes.size())), cheapest)
        << testing::PrintToString(changes);
  }
}

const Overrides keep_up{"expect={dr.keeps_up: true}"};

INSTANTIATE_TEST_SUITE_P(
    Plan, Exhaustive,
    testing::Values(
        SmallSpace{
            "cores",
            nearby + keep_up + Overrides{"dr.costs.record=2.7ms", "dr.host.cores=2", "dr.consumer.max.poll.records=20"},
            {"dr.workers=1,2,3", "dr.tasks=1,2,3,4,5,6"}},
        SmallSpace{"skew",
                   nearby + keep_up +
                       Overrides{"dr.costs.record=2ms", "dr.consumer.max.poll.records=20",
                                 "traffic.weights=[4, 1, 1, 3, 1, 1]"},
                   {"dr.tasks=1,2,3,4,5,6"}},
        SmallSpace{"windows",
                   keep_up + Overrides{"traffic.rate=3MB/s"},
                   {"dr.tasks=1,2,3", "dr.producer.batch.size=16384,131072", "dr.producer.send.buffer.bytes=131072,-1",
                    "backup.config.socket.receive.buffer.bytes=102400,-1"}},
        SmallSpace{"recovery",
                   nearby + Overrides{"dr.costs.record=1.2ms", "duration=30s", "expect={dr.recovery_time: {max: 4 s}}",
                                      "faults.pause={kind: worker_freeze, where: dr/1, at: 3 s, for: 5 s}"},
                   {"dr.tasks=1,2,3,4,5,6", "dr.producer.linger.ms=5,100"}},
        SmallSpace{"heap",
                   wide + Overrides{"traffic.rate=4MB/s", "dr.host.heap=16MiB", "dr.producer.batch.size=65536",
                                    "faults.cut={kind: broker_freeze, where: backup/1, at: 2 s, for: 5 s}",
                                    "expect={dr.failures: 0}"},
                   {"dr.host.heap=16MiB,8MiB,32MiB,64MiB,128MiB"}},
        SmallSpace{
            "latency",
            nearby + Overrides{"dr.tasks=3", "dr.producer.linger.ms=400", "traffic.rate=100kB/s",
                               "expect={dr.latency_p99: {max: 0.2 s}}"},
            {"dr.tasks=3,1,2", "dr.producer.linger.ms=400,50,1000", "dr.worker.offset.flush.timeout.ms=5000,9000"}}),
    [](const auto& test) { return test.param.name; });

// With random arrivals, what one seed lets through, another does not.
TEST(Plan, DropsWhatOnlyTheFirstSeedLetsThrough) {
  const Overrides uneven =
      nearby + Overrides{"traffic={into: primary/orders, rate: 4 records/s, record_size: 1 kB, arrivals: poisson}",
                         "dr.costs.record=100ms"};
  const auto worst = [&](int seed) {
    return runs::number(runs::run(mirror(uneven), {fmt::format("seed={}", seed)}), "dr.rpo_max");
  };
  const int lucky = std::ranges::min({1, 2, 3, 4}, {}, worst);
  const Overrides goal = uneven + Overrides{fmt::format("seed={}", lucky),
                                            fmt::format("expect={{dr.rpo_max: {{max: {} s}}}}", worst(lucky) + 0.001)};
  EXPECT_TRUE(find_plan(mirror(goal), {.vary = {"dr.tasks"}, .seeds = 1}).changes.empty());

  const Plan plan = find_plan(mirror(goal), {.vary = {"dr.tasks"}, .seeds = 5});
  ASSERT_TRUE(plan.feasible);
  ASSERT_EQ(plan.changes.size(), 1);
  for (const auto seed : plan.seeds)
    EXPECT_TRUE(runs::run(mirror(goal), {"dr.tasks=" + plan.changes[0].to, fmt::format("seed={}", seed)}).passed())
        << seed;
}

// A poll takes 1.35 s, and the run is too short for its lag to outgrow that sawtooth.
TEST(Plan, DoesNotBelieveAShortRunThatOnlySeemsToKeepUp) {
  const Overrides slow = nearby + keep_up + Overrides{"dr.costs.record=2.7ms", "dr.tasks=2"};
  EXPECT_LT(runs::number(runs::run(mirror(slow)), "dr.throughput"), 0.8e6);
  const Plan plan = find_plan(mirror(slow), {.vary = {"dr.tasks"}, .seeds = 1});
  ASSERT_EQ(plan.changes.size(), 1);
  EXPECT_EQ(plan.changes.front().to, "3");
  EXPECT_LT(plan.limit.value_or(LoadLimit{.works_at = 9}).works_at, 1.25);
}

struct TreeEdit {
  const char* before;
  Steps steps;
  const char* after;  // Null if it must refuse.
};

TEST(TreeEdit, ChangesOneValueAndNoOtherByte) {
  const std::vector<TreeEdit> edits{
      {"a:\n  b: 1  # one\n", {"a", "b"}, "a:\n  b: 7  # one\n"},
      {"\xEF\xBB\xBF# \xC3\xA9\r\na:\r\n  b: '1'\r\n", {"a", "b"}, "\xEF\xBB\xBF# \xC3\xA9\r\na:\r\n  b: '7'\r\n"},
      {"a:\r\n  b: 1 # one\r\nz: 1", {"a", "c", "d.e"}, "a:\r\n  b: 1 # one\r\n  c: {d.e: 7}\r\nz: 1"},
      {"a: {b: 1}\n", {"a", "c"}, "a: {b: 1, c: 7}\n"},
      {"a: {}\n", {"a", "c"}, "a: {c: 7}\n"},
      {"a:\n- b:\n    x: 1\n", {"a", "0", "c"}, "a:\n- c: 7\n  b:\n    x: 1\n"},
      {"{\n\t\"a\": \"1\"\n}\n", {"b"}, "{\n\t\"a\": \"1\",\n\t\"b\": \"7\"\n}\n"},
      {"a: &same {b: 1}\nc: *same\n", {"c", "b"}, nullptr},
      {"a: &base {h: {b: 1}}\nc: {<<: *base}\n", {"c", "h", "d"}, nullptr},
      {"a: &base {b: 1}\nc: {<<: *base, x: 1}\n", {"c", "b"}, "a: &base {b: 1}\nc: {<<: *base, x: 1, b: 7}\n"},
      {"a: >\n  1\n", {"a"}, nullptr},
  };
  for (const auto& [before, steps, after] : edits) {
    Draft draft(before);
    EXPECT_EQ(set_in_tree(draft, {}, steps, "7"), after != nullptr) << before;
    EXPECT_EQ(draft.text(), after != nullptr ? after : before);
  }
}

TEST(Draft, ShowsOnlyTheLinesThatChange) {
  Draft draft("a = 1\npassword = x\nb = 2\\");
  set_property(draft, 1, "1", "a", "5");
  set_property(draft, 3, "2", "b", "6");
  EXPECT_EQ(draft.text(), "a = 5\npassword = x\nb = 2\\\n\nb = 6\n");
  EXPECT_EQ(
      draft.hunks(),
      "@@ -1 +1 @@\n-a = 1\n+a = 5\n@@ -3 +3,3 @@\n-b = 2\\\n\\ No newline at end of file\n+b = 2\\\n+\n+b = 6\n");
}

}  // namespace
}  // namespace mirrorlab::plan
