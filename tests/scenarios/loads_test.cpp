// Loads, links and chains, and how little the model's own step sizes matter.
#include <cmath>

#include "tests/scenarios/setups.hpp"

namespace mirrorlab::runs {
namespace {

std::vector<double> produced_by_task(const Overrides& overrides) {
  const Result result = mirror(Overrides{"primary.topics[orders].partitions=3", "dr.tasks=3"} + overrides);
  std::vector<double> produced;
  for (const Fields& row : result.tables.at(0).rows)
    produced.push_back(number_in(*find_field(row, "produced")).value());
  return produced;
}

auto roughly(double records) { return testing::DoubleNear(records, 1); }

TEST(Load, IsSpreadByWeightOrSkew) {
  EXPECT_THAT(produced_by_task({}), testing::ElementsAre(2000, 2000, 2000));
  EXPECT_THAT(produced_by_task({"traffic.weights=[3, 0, 1]"}), testing::ElementsAre(4500, 0, 1500));
  EXPECT_THAT(produced_by_task({"traffic.skew=1"}),
              testing::ElementsAre(roughly(36000.0 / 11), roughly(18000.0 / 11), roughly(12000.0 / 11)));
  EXPECT_THAT(produced_by_task({"traffic.keys=1"}), testing::UnorderedElementsAre(6000, 0, 0));
}

TEST(Load, IsNotCappedByACoarseTick) {
  const auto result = mirror({"tick=100 ms", "duration=10 s", "drain=0 s", "traffic.rate=20 MB/s"});
  EXPECT_NEAR(number(result, "dr.offered"), 20e6, 0.5e6);
}

TEST(Load, FollowsItsSteps) {
  const Result result = mirror({"traffic.steps=[{at: 10 s, rate: 0 records/s}, {at: 40 s, rate: 300 records/s}]"});
  EXPECT_EQ(number(result, "dr.delivered"), 10 * 100 + 20 * 300);
}

TEST(Load, VariesAsPoissonArrivalsDo) {
  constexpr int seeds = 20;
  double squares = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    const Result result = writer({"duration=4s", "traffic.arrivals=poisson", fmt::format("seed={}", seed)});
    squares += std::pow(number(result, "app.produced") - 400, 2);
  }
  // The variance equals the mean; these bounds hold 99% of such samples.
  EXPECT_THAT(squares / seeds / 400, between(0.37, 2));
}

// The task copies 1,000 records a second, of which 100 are new.
TEST(Backlog, DrainsAtTheSpareRate) {
  const Result result =
      mirror({"traffic.backlog=100000records", "traffic.backlog_age=1h", "dr.costs.record=1ms", "wan.rtt=1ms"});
  EXPECT_EQ(number(result, "dr.delivered"), 106'000);
  EXPECT_THAT(number(result, "dr.rpo_max"), between(3600, 3604));
  EXPECT_THAT(number(result, "dr.drain_time"), between(46, 46 + 5));
}

TEST(Link, DelaysRecordsByHalfToThreeHalvesOfARoundTrip) {
  const Overrides steady{"warmup=10s", "duration=40s"};
  EXPECT_NEAR(number(mirror(steady), "dr.latency_p50"), 0.07, 0.01);
  const Result slower = mirror(steady + Overrides{fault("link_degrade", "wan", 5, 50, "rtt: 400 ms")});
  EXPECT_NEAR(number(slower, "dr.latency_p50"), 0.4, 0.02);
  EXPECT_NEAR(number(slower, "dr.latency_max"), 0.6, 0.02);
}

TEST(Link, CarriesItsDegradedBandwidth) {
  const Result result = mirror({"warmup=10s", "dr.consumer.max.partition.fetch.bytes=50000",
                                fault("link_degrade", "wan", 5, 60, "bandwidth: 50 kB/s")});
  EXPECT_THAT(number(result, "dr.throughput"), between(44e3, 51e3));
  EXPECT_EQ(number(result, "dr.delivered"), 6000);
}

// A probe and six timeouts from 272 or 276 ms make 17.5 to 17.7 s, where five make 8.9 s. The kernel's timers add up
// to 0.9 s, and the fetch that follows about as much.
TEST(Link, ResumesOnlyAtTheNextRetransmissionAfterACut) {
  const Result result = mirror({fault("link_cut", "wan", 10, 20)});
  EXPECT_THAT(number(result, "dr.rpo_max"), between(17.5, 19.5));
  EXPECT_EQ(number(result, "dr.duplicated"), 0);
}

TEST(Link, CostsARequestTimeoutOnceItHasDroppedAnIdleConnection) {
  const Overrides lull{"dr.site=east", "warmup=10s",
                       "traffic.steps=[{at: 5 s, rate: 0 records/s}, {at: 20 s, rate: 100 records/s}]"};
  EXPECT_LT(number(mirror(lull), "dr.latency_max"), 1);
  EXPECT_THAT(number(mirror(lull + Overrides{"wan.idle_timeout=10s"}), "dr.latency_max"), between(30, 31.5));
}

TEST(Chain, PassesRecordsOnThroughAFault) {
  const Result result =
      mirror({"clusters.archive={site: west, brokers: 3, kafka: '3.9'}",
              "pipelines.onward={kind: mirror, from: backup, to: archive, site: west, client: java-3.9}",
              fault("broker_crash", "backup/1", 10, 30)});
  EXPECT_EQ(number(result, "onward.produced"), 6000);
  EXPECT_EQ(number(result, "onward.delivered"), 6000);
}

TEST(Tick, MovesLatencyByAtMostItselfAndOutcomesHardlyAtAll) {
  const Overrides eventful{"duration=40s", "warmup=5s", "traffic.rate=500records/s",
                           fault("worker_crash", "dr/1", 20, 22)};
  const Result fine = mirror(eventful + Overrides{"tick=1ms"});
  for (const double tick : {0.01, 0.1}) {
    const Result coarse = mirror(eventful + Overrides{fmt::format("tick={}s", tick)});
    const auto change = [&](const std::string& name) { return std::abs(number(coarse, name) - number(fine, name)); };
    EXPECT_EQ(change("dr.delivered"), 0);
    EXPECT_LE(change("dr.duplicated"), 500 * (tick + 0.07));
    EXPECT_LE(change("dr.rpo_max"), tick + 0.1);
    EXPECT_LE(change("dr.throughput"), 0.02 * number(fine, "dr.throughput"));
  }
  const auto latency = [](const std::string& tick) {
    return number(mirror({"duration=20s", "warmup=5s", "traffic.rate=500records/s", tick}), "dr.latency_p50");
  };
  EXPECT_NEAR(latency("tick=10ms"), latency("tick=1ms"), 0.01);
}

const Overrides many_partitions{"duration=4s",
                                "warmup=1.5s",
                                "primary.topics[orders].partitions=5000",
                                "primary.topics[orders].replication_factor=1",
                                "primary.config.socket.send.buffer.bytes=-1",
                                "traffic.rate=100000records/s",
                                "traffic.record_size=100B",
                                "dr.tasks=8",
                                "dr.connector.replication.factor=1",
                                "dr.consumer.receive.buffer.bytes=-1"};

bool took_turns(const Result& result) {
  return std::ranges::any_of(result.warnings, [](const std::string& warning) {
    return warning.find("a tick below 10 ms turns this off") != std::string::npos;
  });
}

// Runs with the longest round, of 100 ms, and with none. Returns the first.
Result compare_turns(const Overrides& overrides) {
  Result coarse = mirror(many_partitions + overrides);
  const Result fine = mirror(many_partitions + overrides + Overrides{"tick=9.999ms"});
  EXPECT_TRUE(took_turns(coarse));
  EXPECT_FALSE(took_turns(fine));
  const auto near = [&](const std::string& name, double share, double plus = 0) {
    EXPECT_NEAR(number(coarse, name), number(fine, name), share * number(fine, name) + plus) << name;
  };
  near("dr.produced", 0);
  for (const char* name : {"dr.throughput", "dr.lost", "dr.duplicated"}) near(name, 0.05);
  for (const char* name : {"dr.latency_p50", "dr.latency_p99", "dr.rpo_max"}) near(name, 0.05, 0.01);
  for (const char* name : {"dr.lag_max", "dr.cpu_peak", "dr.memory_peak"}) near(name, 0.15);
  EXPECT_EQ(word(coarse, "dr.bottleneck"), word(fine, "dr.bottleneck"));
  // The same records in as many requests: the mirror's batches are as large.
  EXPECT_NEAR(ratio(coarse.run.requests, fine.run.requests), 1, 0.05);
  return coarse;
}

TEST(Turns, HardlyMoveASteadyMirror) { EXPECT_EQ(word(compare_turns({}), "dr.bottleneck"), "none"); }

TEST(Turns, HardlyMoveASaturatedMirror) {
  EXPECT_EQ(word(compare_turns({"wan.bandwidth=5MB/s"}), "dr.bottleneck"), "link");
}

TEST(Turns, HardlyMoveDuplicates) {
  const Result result = compare_turns({"dr.worker.offset.flush.interval.ms=1000",
                                       "faults.crash={kind: worker_crash, where: dr/1, at: 2.7 s, for: 1 s}"});
  EXPECT_GT(number(result, "dr.duplicated"), 50'000);
}

// With no time for takeovers, whose race would part the two runs by chance.
TEST(Turns, HardlyMoveLoss) {
  const Result result =
      compare_turns({"costs.takeover=0s", "dr.producer.acks=1", "dr.connector.replication.factor=2",
                     fault("follower_stall", "backup/2", 2, 4), fault("broker_stop", "backup/1", 3, 4)});
  EXPECT_GT(number(result, "dr.lost"), 20'000);
}

// The first partition gets three fifths of the load. Its share of a round would be 1,800 records at once.
TEST(Turns, DoNotHoldUpABusyPartition) {
  const Result result =
      mirror(many_partitions + Overrides{"traffic.skew=2", "traffic.rate=30MB/s", "traffic.record_size=1kB",
                                         "wan.rtt=1ms", "dr.producer.batch.size=500000"});
  EXPECT_TRUE(took_turns(result));
  EXPECT_NEAR(number(result, "dr.throughput"), 30e6, 0.02 * 30e6);
  EXPECT_LT(number(result, "dr.latency_p99"), 0.008);
}

TEST(Turns, AreNotTakenBelowAThousandPartitions) {
  EXPECT_FALSE(took_turns(mirror({"duration=1s", "primary.topics[orders].partitions=999"})));
}

// While the mirror is away the source's log is coarsened many times, across changes of rate.
TEST(Coarsening, LeavesCountsAndAgesAsTheyAre) {
  const std::string steps =
      "[{at: 30 s, rate: 0 records/s}, {at: 100 s, rate: 1000 records/s}, {at: 110 s, rate: 10 records/s}]";
  const Result result = mirror({"duration=200s", "wan.rtt=1ms", fault("worker_stop", "dr/1", 20, 220),
                                "backup.config.group.initial.rebalance.delay.ms=0", "traffic.steps=" + steps});
  EXPECT_EQ(number(result, "dr.delivered"), 3000 + 10'000 + 900);
  EXPECT_THAT(number(result, "dr.latency_max"), between(200, 203.5));
  // The median record was written at 103.95 s.
  EXPECT_THAT(number(result, "dr.latency_p50"), between(0.98 * 116, 1.02 * 120));
}

}  // namespace
}  // namespace mirrorlab::runs
