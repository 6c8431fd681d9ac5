// XDR's documented behaviours, and the advice that a run gives.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <regex>

#include "experiment/in_effect.hpp"
#include "tests/support/runs.hpp"

namespace mirrorlab::runs {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Ge;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Le;
using testing::Not;

constexpr const char* one_node = R"(
version: 1
duration: 12 s
warmup: 4 s
drain: 0 s
links:
  wan: {between: [east, west], rtt: 20 ms, bandwidth: 10 Gbit/s}
  far: {between: [east, south], rtt: 20 ms, bandwidth: 10 Gbit/s}
loads:
  writes: {into: ship, rate: 60000 records/s, record_size: 100 B}
pipelines:
  ship:
    kind: xdr
    site: east
    aerospike: "4.9"
    host: {cores: 32}
    destinations:
      first: {site: west}
    costs: {preset: none, record: 100 us, read_latency: 1 ms}
)";

const std::string second_destination = "ship.destinations.second={site: south}";
const Overrides light{"ship.costs.record=1us", "tick=100ms", "warmup=0s", "drain=10min"};

Overrides with(Overrides first, const Overrides& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

struct Shipped : Result {
  explicit Shipped(const Overrides& overrides) : Result(run_text(one_node, overrides)) {}

  double operator[](const std::string& name) const { return number(*this, "ship." + name); }
  [[nodiscard]] double rate() const { return (*this)["throughput"] / 100; }
  [[nodiscard]] bool is(const std::string& name) const { return std::get<bool>(metric(*this, "ship." + name)); }
  [[nodiscard]] std::string bottleneck() const { return word(*this, "ship.bottleneck"); }
  [[nodiscard]] const std::string& why() const { return explanations.front().second; }
  [[nodiscard]] Overrides advice() const {
    const std::regex setting(R"(  aerospike.conf, in [^:]+: (\S+) (\d+))");
    Overrides overrides;
    for (std::sregex_iterator line(why().begin(), why().end(), setting), end; line != end; ++line)
      overrides.push_back(fmt::format("ship.config.{}={}", line->str(1), line->str(2)));
    return overrides;
  }
  [[nodiscard]] double at(double second, const std::string& name) const {
    const auto row = std::ranges::lower_bound(timeline.front().values, second) - timeline.front().values.begin();
    return std::ranges::find(timeline, "ship." + name, &Series::name)->values.at(row);
  }
  [[nodiscard]] double of_destination(int row, const std::string& name) const {
    return number_in(*find_field(tables.back().rows.at(row), name)).value_or(-1);
  }
};

auto about(double value, double share = 0.02) { return DoubleNear(value, value * share); }

TEST(XdrBehaviour, B01FourThreadsFallBehindAndEightKeepUp) {
  const Shipped four({});
  EXPECT_THAT(four.rate(), about(40'000));
  EXPECT_GT(four["xdr_read_active_avg_pct"], 99);
  EXPECT_THAT(four["lag_growth"], about(20'000));
  EXPECT_THAT(four.at(12, "xdr_timelag") - four.at(6, "xdr_timelag"), about(2));
  EXPECT_THAT(four["time_to_loss"], about(100.0 * GiB / 80 / 20'000));
  EXPECT_THAT(four["cpu_peak"], about(4.0 / 32));
  EXPECT_TRUE(four.is("more_read_threads_help"));
  const Shipped eight({"ship.config.xdr-read-threads=8"});
  EXPECT_TRUE(eight.is("keeps_up"));
  EXPECT_THAT(eight["xdr_read_active_avg_pct"], about(75));
  EXPECT_FALSE(eight.is("more_read_threads_help"));
}

TEST(XdrBehaviour, B02ThreadsNeedCores) {
  for (const auto* threads : {"ship.config.xdr-read-threads=4", "ship.config.xdr-read-threads=8"}) {
    const Shipped result({threads, "ship.host.cores=4"});
    EXPECT_THAT(result.rate(), about(40'000));
    EXPECT_EQ(result.bottleneck(), "cpu");
    EXPECT_FALSE(result.is("more_read_threads_help"));
  }
}

TEST(XdrBehaviour, B03TenThousandReadsInFlight) {
  for (const auto* threads : {"ship.config.xdr-read-threads=4", "ship.config.xdr-read-threads=16"}) {
    const Shipped result({threads, "ship.costs.read_latency=500ms"});
    EXPECT_THAT(result.rate(), about(20'000));
    EXPECT_EQ(result.at(10, "xdr_read_txnq_used"), 10'000);
    EXPECT_EQ(result["xdr_read_txnq_used_pct"], 100);
    EXPECT_EQ(result.bottleneck(), "transaction_queue");
  }
}

TEST(XdrBehaviour, B04SlowStorageFillsTheQueuesOfIdleThreads) {
  for (const auto* threads : {"ship.config.xdr-read-threads=4", "ship.config.xdr-read-threads=16"}) {
    const Shipped result({threads, "writes.rate=10000 records/s", "ship.costs.read_capacity=5000 records/s"});
    EXPECT_THAT(result.rate(), about(5000));
    EXPECT_GT(result["xdr_read_reqq_used_pct"], 95);
    EXPECT_LT(result["xdr_read_active_avg_pct"], 15);
    EXPECT_EQ(result.bottleneck(), "disk");
  }
}

TEST(XdrBehaviour, B05AHotKeyShipsOnceAWindow) {
  const Shipped result({"writes.rate=1000 records/s", "writes.keys=1", "duration=10s", "drain=1min"});
  EXPECT_THAT(result["xdr_ship_success"], AllOf(Ge(100), Le(102)));
  EXPECT_EQ(result["xdr_hotkey_skip"], 9999);
  EXPECT_THAT(result["xdr_hotkey_fetch"], AllOf(Ge(99), Le(101)));
  EXPECT_EQ(result["delivered"], 10'000);
  EXPECT_EQ(result["xdr_read_success"],
            result["dlog_processed_main"] - result["xdr_hotkey_skip"] + result["xdr_hotkey_fetch"]);
}

TEST(XdrBehaviour, B06RecordsInFlightAreCapped) {
  const Shipped capped({"ship.config.xdr-max-ship-throughput=3000", "wan.rtt=10ms"});
  EXPECT_THAT(capped.rate(), about(3000, 0.005));
  EXPECT_THAT(capped.at(10, "xdr_ship_inflight_objects"), AllOf(Ge(30), Le(33)));
  EXPECT_EQ(capped.bottleneck(), "rate_limit");
  const Shipped distant({"ship.costs.record=1us", "wan.rtt=1s", "warmup=10s", "duration=30s"});
  EXPECT_THAT(distant.rate(), AllOf(Ge(49'000), Le(50'000)));
  EXPECT_EQ(distant["xdr_ship_inflight_objects"], 50'000);
  EXPECT_EQ(distant.bottleneck(), "in_flight");
}

TEST(XdrBehaviour, B07DestinationsMoveInLockStep) {
  const Shipped result({"writes.rate=10000 records/s", "ship.destinations.first.capacity=50000 records/s",
                        "ship.destinations.second={site: south, capacity: 5000 records/s}", "warmup=20s",
                        "duration=40s"});
  EXPECT_THAT(result.of_destination(0, "throughput") / 100, about(5000));
  EXPECT_THAT(result.of_destination(1, "throughput") / 100, about(5000));
  EXPECT_THAT(result["xdr_throughput"], about(10'000, 0.05));
  EXPECT_EQ(result.bottleneck(), "destination");
}

TEST(XdrBehaviour, B08LatencyOverAQuarterOfTheTimeoutThrottles) {
  const Overrides load{"writes.rate=2000 records/s", "duration=60s", "warmup=20s"};
  const Shipped below(with(load, {"wan.rtt=2400ms"}));
  EXPECT_EQ(below["dc_ship_idle_avg_pct"], 0);
  EXPECT_TRUE(below.is("keeps_up"));
  const Shipped above(with(load, {"wan.rtt=2600ms"}));
  EXPECT_GT(above["dc_ship_idle_avg_pct"], 50);
  EXPECT_THAT(above.why(), HasSubstr("a quarter of xdr-write-timeout"));
}

TEST(XdrBehaviour, B09ARetryGoesToEveryDestination) {
  const Shipped result(with(
      light, {second_destination, "writes.rate=null", "writes.steps=[{at: 2 s, rate: 1 records/s}, {at: 3 s, rate: 0}]",
              "faults.cut={kind: link_cut, where: far, at: 1 s, for: 11.5 s}"}));
  EXPECT_EQ(result["produced"], 1);
  EXPECT_EQ(result["dlog_relogged"], 1);
  EXPECT_EQ(result["xdr_ship_source_error"], 1);
  EXPECT_EQ(result.of_destination(0, "duplicated"), 1);
  EXPECT_EQ(result["delivered"], 1);
}

TEST(XdrBehaviour, B10ADestinationIsMarkedDownAndCaughtUp) {
  const auto outage = with(light, {"writes.rate=1000 records/s", "duration=800s",
                                   "faults.cut={kind: link_cut, where: wan, at: 70 s, for: 600 s}"});
  const Shipped two(with(outage, {second_destination}));
  EXPECT_THAT(times_of(two, "link_down"), ElementsAre(DoubleNear(100, 1)));
  EXPECT_THAT(two.at(95, "xdr_throughput"), Le(10));
  EXPECT_THAT(two.at(400, "xdr_throughput"), about(1000));
  EXPECT_GT(two.at(669, "dlog_used_objects"), 599'000);
  EXPECT_LT(two.at(790, "dlog_used_objects"), 20'000);
  EXPECT_THAT(two["dlog_processed_link_down"], about(600'000, 0.1));
  EXPECT_THAT(two["rpo_max"], about(600));
  EXPECT_EQ(two["delivered"], 800'000);
  const Shipped sole(outage);
  EXPECT_THAT(times_of(sole, "link_down"), IsEmpty());
  EXPECT_EQ(sole["delivered"], 800'000);
}

TEST(XdrBehaviour, B11AFullLogOverwritesOrStopsWrites) {
  const auto filling = with(light, {"ship.workers=2", "writes.rate=20000 records/s", "duration=700s", "tick=500ms",
                                    "ship.config.xdr-digestlog-path=/log 1G",
                                    "faults.cut={kind: link_cut, where: wan, at: 0 s, for: 700 s}"});
  const Shipped overwriting(filling);
  EXPECT_EQ(overwriting["dlog_used_objects"], 13'421'772);
  EXPECT_THAT(times_of(overwriting, "log_overwritten").at(0), DoubleNear(671, 1));
  EXPECT_THAT(overwriting["lost"], about(20'000 * 700 - 13'421'772, 0.001));
  EXPECT_EQ(overwriting["time_to_loss"], 0);
  const Shipped stopping(with(filling, {"ship.config.xdr-min-digestlog-free-pct=10"}));
  EXPECT_THAT(times_of(stopping, "writes_refused").at(0), DoubleNear(604, 1.5));
  EXPECT_EQ(stopping["lost"] + stopping["pending"], 0);
  EXPECT_EQ(stopping["delivered"] + stopping["unwritten"], 14'000'000);
  EXPECT_FALSE(stopping.is("keeps_up"));
}

TEST(XdrBehaviour, B12AStalledDiskOverflowsTheWriteQueue) {
  const Shipped result(
      with(light, {"writes.rate=50000 records/s", "duration=40s",
                   "faults.stall={kind: disk_slow, where: ship, at: 5 s, for: 30 s, factor: 1000000}"}));
  EXPECT_THAT(times_of(result, "queue_overflow").at(0), DoubleNear(25, 0.3));
  EXPECT_THAT(result["xdr_queue_overflow_error"], about(500'000));
  EXPECT_EQ(result["lost"], result["xdr_queue_overflow_error"]);
  EXPECT_LT(result.at(40, "rpo"), 1);
  EXPECT_EQ(result.bottleneck(), "disk");
}

TEST(XdrBehaviour, B13ARestartReplaysAndSurvivorsTakeOver) {
  const Shipped restarted(with(light, {"writes.rate=1000 records/s", "duration=420s",
                                       "faults.stop={kind: worker_stop, where: ship/1, at: 400 s, for: 5 s}"}));
  EXPECT_THAT(restarted["duplicated"], about(300'000, 0.005));
  EXPECT_EQ(restarted["lost"], 0);
  // Each node is 10,000 records a second short, for 5 s.
  const Overrides lagging{"ship.workers=3",
                          "writes.rate=60000 records/s",
                          "ship.config.xdr-read-threads=1",
                          "duration=6s",
                          "drain=1min",
                          "faults.gone={kind: worker_crash, where: ship/1, at: 5 s}"};
  const Shipped replicated(lagging);
  EXPECT_EQ(replicated["delivered"], replicated["produced"]);
  EXPECT_THAT(replicated["dlog_processed_replica"], about(50'000));
  EXPECT_THAT(Shipped(with(lagging, {"ship.replication_factor=1"}))["lost"], about(50'000));
}

TEST(Xdr, NothingShipsAfterAStartUntilEveryDestinationAnswers) {
  const Shipped result(with(
      light, {second_destination, "duration=50s", "drain=0s", "faults.cut={kind: link_cut, where: far, at: 0 s}"}));
  EXPECT_EQ(result.of_destination(0, "delivered"), 0);
  EXPECT_EQ(result["pending"], result["produced"]);
}

TEST(Xdr, BurstsOfServiceThreadsAreNotAFullCpu) {
  const Shipped result({"ship.costs={preset: default}", "ship.host.cores=8", "writes.rate=220000 records/s"});
  EXPECT_LT(result["cpu_peak"], 0.8);
  EXPECT_TRUE(result.is("more_read_threads_help"));
}

TEST(Xdr, AMillionWritesASecondMoveInGroups) {
  const Shipped result(
      {"writes.rate=1000000 records/s", "ship.workers=8", "ship.costs={preset: default}", "duration=5s"});
  EXPECT_THAT(result.rate(), about(1e6));
  EXPECT_LT(result.run.requests, result["delivered"] / 100);
}

TEST(Xdr, ALongHotKeyWindowHoldsRepeatsBack) {
  const Shipped result({"writes.keys=10", "ship.config.xdr-hotkey-time-ms=60000"});
  EXPECT_EQ(result.bottleneck(), "rate_limit");
  EXPECT_THAT(result.why(), HasSubstr("Lower xdr-hotkey-time-ms"));
}

TEST(Xdr, TimelagDoesNotShowDelivery) {
  const Shipped result(with(light, {"writes.rate=10 records/s", "duration=9s", "drain=0s",
                                    "faults.cut={kind: link_cut, where: wan, at: 1 s}"}));
  EXPECT_LT(result["xdr_timelag"], 0.1);
  EXPECT_GT(result["rpo_max"], 7.5);
}

TEST(Xdr, ALogThatGrowsIsNotKeepingUpThoughKeysRepeat) {
  const Shipped result({"writes.keys=20000", "duration=20s"});
  EXPECT_LT(result["rpo_max"], 1.5);
  EXPECT_GT(result["xdr_timelag"], 5);
  EXPECT_EQ(result.bottleneck(), "read_threads");
}

TEST(Xdr, OneHotKeyUsesOneThread) {
  const Shipped result({"writes.keys=1000", "writes.skew=3", "ship.costs.skip=30us", "ship.config.xdr-read-threads=8"});
  EXPECT_FALSE(result.is("keeps_up"));
  EXPECT_FALSE(result.is("more_read_threads_help"));
  EXPECT_THAT(result.why(), HasSubstr("Spread the hottest key"));
}

TEST(Xdr, ABacklogIsOnDiskAtTheStart) {
  const Shipped result(with(light, {"writes.rate=null", "writes.backlog=2000000 records", "writes.backlog_age=1h"}));
  EXPECT_EQ(result["delivered"], 2'000'000);
  EXPECT_THAT(result["xdr_timelag"], about(3600));
}

TEST(Xdr, SwitchedOffItLosesEverythingAndSuspendedNothing) {
  const Shipped off({"ship.config.enable-xdr=false"});
  EXPECT_EQ(off["lost"], 720'000);
  EXPECT_THAT(off.why(), HasSubstr("XDR is off"));
  const Shipped suspended({"ship.config.xdr-shipping-enabled=false"});
  EXPECT_EQ(suspended["pending"], 720'000);
  EXPECT_THAT(suspended.not_modelled, testing::Contains(HasSubstr("not validated against a real XDR")));
}

TEST(Xdr, FollowingTheAdviceMakesItKeepUp) {
  const Overrides quick{"duration=8s", "writes.rate=20000 records/s"};
  const std::vector<std::pair<std::string, Overrides>> troubles{
      {"read_threads", {"ship.costs.record=400us"}},
      {"rate_limit", {"ship.config.xdr-max-ship-throughput=3000", "ship.costs.record=400us"}},
      {"rate_limit", {"ship.config.xdr-max-ship-bandwidth=1000000"}},
      {"transaction_queue", {"ship.costs.service_read=200us", "ship.config.service-threads=2"}},
      {"transaction_queue",
       {"ship.aerospike=4.6", "ship.costs.service_read=200us", "ship.config.transaction-queues=1",
        "ship.config.transaction-threads-per-queue=2"}},
      {"socket_window", {"wan.max_window=10kB", "ship.config.dc-connections=2"}},
      {"link", {"wan.bandwidth=1MB/s", "writes.compression_ratio=4"}},
  };
  for (const auto& [cause, trouble] : troubles) {
    const auto overrides = with(quick, trouble);
    const Shipped before(overrides);
    SCOPED_TRACE(before.why());
    EXPECT_EQ(before.bottleneck(), cause);
    EXPECT_EQ(before.is("more_read_threads_help"), cause == "read_threads");
    EXPECT_TRUE(Shipped(with(overrides, before.advice())).is("keeps_up"));
  }
}

TEST(Xdr, FollowingTheAdviceClearsABacklogSooner) {
  const Overrides slow{"ship.costs.record=1ms", "writes.rate=3800 records/s", "duration=40s"};
  const std::string backlog = "writes.backlog=100000 records";
  const std::string threads = "ship.config.xdr-read-threads=8";
  const std::vector<std::pair<std::string, Overrides>> troubles{
      {threads, {backlog}},
      {threads, {"duration=80s", "faults.cut={kind: link_cut, where: wan, at: 2 s, for: 20 s}"}},
      {threads, {"writes.rate=8000 records/s", "writes.steps=[{at: 20 s, rate: 1000 records/s}]"}},
      {"ship.config.xdr-max-ship-throughput=8000",
       {backlog, "ship.costs={preset: none}", "ship.config.xdr-max-ship-throughput=4000"}},
      {"ship.config.xdr-max-ship-bandwidth=800000",
       {backlog, "ship.costs.record=1us", "ship.config.xdr-max-ship-bandwidth=400000"}},
  };
  for (const auto& [setting, trouble] : troubles) {
    const Shipped before(with(slow, trouble));
    SCOPED_TRACE(before.why());
    EXPECT_TRUE(before.is("keeps_up"));
    EXPECT_EQ(before.is("more_read_threads_help"), setting == threads);
    EXPECT_THAT(before.why(), HasSubstr("00 records/s to work off a backlog"));
    EXPECT_THAT(before.advice(), ElementsAre(setting));
    EXPECT_LT(Shipped(with(with(slow, trouble), before.advice()))["pending"], before["pending"] / 10);
  }
}

TEST(Xdr, AfterARestartTheFailureIsToBlame) {
  const Overrides restart{"ship.costs.record=1us", "writes.rate=1000 records/s", "tick=100ms", "duration=100s",
                          "faults.stop={kind: worker_stop, where: ship/1, at: 80 s, for: 5 s}"};
  const std::vector<std::pair<Overrides, Overrides>> advised{
      {{}, {}},
      {{"ship.costs.record=1ms"}, {"ship.config.xdr-read-threads=8"}},
      {{"ship.config.xdr-max-ship-throughput=1250"}, {"ship.config.xdr-max-ship-throughput=2500"}},
      {{"ship.workers=2", "ship.config.xdr-max-ship-throughput=1250"}, {"ship.config.xdr-max-ship-throughput=2500"}},
  };
  for (const auto& [trouble, advice] : advised) {
    const Shipped result(with(restart, trouble));
    SCOPED_TRACE(result.why());
    EXPECT_EQ(result.bottleneck(), "failure");
    EXPECT_EQ(result.advice(), advice);
  }
  EXPECT_EQ(Shipped(with(restart, {"ship.costs.record=8ms"})).bottleneck(), "read_threads");
}

TEST(Xdr, ALinkThatAFaultSlowsGetsNoAdviceFromItsFullRate) {
  const Shipped result({"writes.rate=10000 records/s",
                        "faults.slow={kind: link_degrade, where: wan, at: 1 s, for: 9.4 s, bandwidth: 500 kB/s}"});
  EXPECT_THAT(result.why(), AllOf(HasSubstr("The link wan"), Not(HasSubstr("needs"))));
}

TEST(Xdr, ACrashTakesItsSocketBuffersWithIt) {
  // At 35 s the writes have timed out, so their sockets are closed and they are logged again.
  for (const int second : {25, 35}) {
    const auto lost = with(light, {"ship.workers=2", "writes.rate=3000 records/s", "duration=70s",
                                   "faults.cut={kind: link_cut, where: wan, at: 20 s, for: 40 s}",
                                   fmt::format("faults.gone={{kind: worker_crash, where: ship/1, at: {} s}}", second)});
    EXPECT_THAT(Shipped(with(lost, {"ship.replication_factor=1"}))["lost"], about(1500 * (second - 20), 0.03));
    const Shipped replicated(lost);
    EXPECT_EQ(replicated["delivered"], replicated["produced"]);
  }
}

TEST(Xdr, SettingsInEffectSayWhereTheyCameFrom) {
  ScenarioSource source{.name = "test.yaml",
                        .text = std::string(one_node) + "    config: {xdr-read-threads: 6, dc-connections: 8}\n"};
  std::vector<std::string> rows;
  for (const auto& listing : settings_in_effect(read_scenario(source))) {
    for (const auto& row : listing.rows()) rows.push_back(fmt::format("{} {}: {}", row.key, row.value, row.origin));
  }
  EXPECT_THAT(rows, testing::IsSupersetOf({"xdr-read-threads 6: test.yaml:20", "dc-connections 8: test.yaml:20",
                                           "xdr-hotkey-time-ms 100: Aerospike's default"}));
}

TEST(Xdr, BadInputIsRefusedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> slips{
      {"ship.aerospike=5.0", "XDR 5.0 or later: no digest log or read threads"},
      {"ship.config.xdr-read-thread=8", "did you mean `xdr-read-threads`?"},
      {"ship.config.xdr-read-threads=0", "no read thread"},
      {"ship.config.xdr-read-threads=4G", "out of range"},
      {"ship.config.xdr-read-threads=1M", "at most 1,024"},
      {"ship.config.xdr-digestlog-path=/log 100", "under 1 MiB"},
      {"ship.config.transaction-queues=8", "removed in 4.7"},
      {"ship.destinations={}", "0 destinations"},
      {"ship.destinations.first.capacity=5MB/s", "rate of records"},
      {"ship.destinations.first.site=wset", "did you mean 'west'?"},
      {"ship.costs.poll=1ms", "poll"},
      {"writes.weights=[1, 2]", "`keys` and `skew`"},
      {"faults.f={kind: broker_crash, where: ship/1, at: 1 s}", "no cluster"},
      {"faults.f={kind: disk_slow, where: ship/2, at: 1 s, factor: 2}", "names no worker"},
      {"faults.f={kind: large_record, where: writes, at: 1 s, size: 2 MB}", "Kafka's size limits"},
  };
  for (const auto& slip : slips) {
    ScenarioSource source{.name = "test.yaml", .text = one_node, .overrides = {slip.first}};
    EXPECT_THAT([&] { read_scenario(source); }, testing::ThrowsMessage<InputError>(HasSubstr(slip.second)))
        << slip.first;
  }
}

TEST(Xdr, WhatAStoppedNodeWillReplayIsNotLost) {
  // Node 2 loses the entries of node 1's keys with its write queue. Node 1 has older entries of the same keys.
  const Overrides gap =
      with(light, {"ship.workers=2", "ship.replication_factor=1", "writes.rate=100 records/s", "writes.keys=20",
                   "faults.stop={kind: worker_stop, where: ship/1, at: 5 s, for: 20 s}",
                   "faults.slow={kind: disk_slow, where: ship/2, factor: 1000000, at: 8 s, for: 5 s}",
                   "faults.crash={kind: worker_crash, where: ship/2, at: 11.95 s}", "duration=11.9s"});
  const Shipped cut_short(with(gap, {"drain=1s"}));
  EXPECT_GT(cut_short["pending"], 0);
  EXPECT_EQ(cut_short["lost"], Shipped(gap)["lost"]);
}

}  // namespace
}  // namespace mirrorlab::runs
