#include "testbed/audit/audit.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "base/random.hpp"
#include "testbed/audit/appends.hpp"
#include "testbed/audit/recovery.hpp"

namespace mirrorlab::audit {
namespace {

constexpr Bytes record_size = 1000;

// Partition 0, copied to partition 1.
class OneLane : public testing::Test {
 protected:
  OneLane() { audit.add_pipeline({.tasks = 1, .topics = {"orders"}, .lanes = {{0, 1}}}); }

  void write(Duration at, std::int64_t first, Count count, std::optional<Duration> since = {}) {
    audit.committed(Instant{at}, {0, first, {0, first, count}, record_size, Instant{since.value_or(at)}, Instant{at}});
  }
  void deliver(Duration at, std::int64_t first, Count count) {
    audit.committed(Instant{at}, {1, end, {0, first, count}, record_size, Instant{at}, Instant{at}});
    end += count;
  }
  Tally total(Duration at, const std::vector<Outstanding>& outstanding = {}) {
    return audit.conclude(Instant{at}, 0, outstanding, std::nullopt).total;
  }

  Audit audit{{.duration = 100s}};
  Offset end = 0;
};

TEST_F(OneLane, WithNoRecordsHasNoLatencyAndKeepsUp) {
  const auto tally = total(100s);
  EXPECT_EQ(tally.latency_p50, std::nullopt);
  EXPECT_EQ(tally.rpo_max, 0);
  EXPECT_TRUE(tally.lag_is_steady);
}

TEST_F(OneLane, RecordsThatARestartSkipsAreLostAndAgeUntilALaterOneArrives) {
  write(1s, 0, 100);
  deliver(2s, 0, 40);
  write(20s, 100, 20);
  EXPECT_EQ(audit.sample(Instant{21s}, 0).rpo, 20);
  deliver(31s, 100, 10);
  EXPECT_EQ(audit.sample(Instant{31s}, 0).lag, 10);
  const auto tally = total(32s, {{0, {0, 100, 20}}, {0, {0, 115, 50}}});
  EXPECT_EQ((std::vector{tally.produced, tally.delivered, tally.pending, tally.lost}),
            (std::vector<Count>{120, 50, 10, 60}));
  EXPECT_EQ(tally.lag_max, 100);
  EXPECT_EQ(tally.rpo_max, 30);
  EXPECT_EQ(tally.rpo_max_at, 31);
}

TEST_F(OneLane, ARecordThatFillsAGapLateCountsItsAge) {
  write(1s, 0, 20);
  deliver(2s, 10, 10);
  deliver(9s, 0, 15);
  const auto tally = total(10s);
  EXPECT_EQ(tally.reordered, 10);
  EXPECT_EQ(tally.duplicated, 5);
  EXPECT_EQ(tally.rpo_max, 8);
}

TEST_F(OneLane, TruncationTakesBackCopiesButNotTheFirstDelivery) {
  write(1s, 0, 10);
  deliver(2s, 0, 10);
  deliver(3s, 0, 10);
  audit.truncated(Instant{4s}, 1, end = 6);
  EXPECT_EQ(total(4s).duplicated, 0);
  EXPECT_EQ(total(4s).lost, 4);
  deliver(5s, 6, 4);
  EXPECT_EQ(total(5s).delivered, 10);
  EXPECT_EQ(total(5s).latency_max, 1);
  EXPECT_EQ(total(5s).rpo_max, 4);
  const auto reading = audit.sample(Instant{5s}, 0);
  EXPECT_EQ(reading.delivered_bytes, 10 * record_size);
  EXPECT_EQ(reading.latency_sum, 10);
}

TEST_F(OneLane, BacklogAgesAndIsCopiedButIsNotOfferedLoad) {
  write(0s, 0, 61, -60s);
  write(1s, 61, 100);
  deliver(2s, 0, 161);
  const auto tally = total(100s);
  EXPECT_EQ(tally.rpo_max, 62);
  EXPECT_EQ(tally.latency_max, 2);
  EXPECT_EQ(tally.offered, 1000);
  EXPECT_EQ(tally.throughput, 1610);
}

TEST_F(OneLane, ALongStallIsTimedExactly) {
  Random random(1, "stall");
  Count written = 0;
  for (Duration now = 10ms; now <= 100s; now += 10ms) {
    const Count count = 1 + random.poisson(3);
    write(now, written, count);
    if (now <= 10s) deliver(now, written, count);
    written += count;
  }
  deliver(100s, end, written - end);
  EXPECT_EQ(total(100s).rpo_max, 89.99);
  EXPECT_EQ(total(100s).latency_max, 89.99);
}

// Lanes of one task, in ticks of 10 ms. Each delivers in bursts, what has come before the burst and is allowed.
struct Flow {
  Duration duration = 120s;
  int lanes = 1;
  double rate = 1000;  // Of each.
  bool poisson = false;
  Duration linger = 10ms;
  std::function<double(int lane, double seconds)> allowed;  // The most delivered by then.
  Duration backlog_age{};
  std::optional<Duration> retention;
  std::optional<Bytes> retention_bytes;
  std::uint64_t seed = 1;

  [[nodiscard]] Findings run(std::optional<FaultWindow> faults = {}) const {
    Audit audit({.duration = duration});
    PipelinePlan plan{.tasks = 1, .topics = {"orders"}};
    Random random(seed, "flow");
    std::vector<State> states;
    for (int lane = 0; lane < lanes; ++lane) {
      plan.lanes.push_back({lane, lanes + lane, 0, 0, retention, retention_bytes});
      states.push_back({.lane = lane, .burst_at = Instant{random.between(0s, linger)}});
    }
    audit.add_pipeline(plan);
    for (Instant now; now <= Instant{duration}; now += 10ms) {
      for (auto& state : states) tick(audit, now, state, random);
      if (now.time_since_epoch() % 100ms == 0s) audit.sample(now, 0);
    }
    return audit.conclude(Instant{duration}, 0, {}, faults);
  }

 private:
  struct State {
    int lane = 0;
    Count written = 0;
    Count delivered = 0;
    Instant burst_at;
  };

  void tick(Audit& audit, Instant now, State& state, Random& random) const {
    const Count before = state.written;
    state.written = poisson ? before + random.poisson(rate / 100) : std::llround(rate * to_seconds(now + backlog_age));
    const auto since = now == Instant{} ? now - backlog_age : now;
    audit.committed(now, {state.lane, before, {state.lane, before, state.written - before}, record_size, since, now});
    if (now < state.burst_at) return;
    state.burst_at += scaled(linger, random.between(1.0, 1.05));
    const Count through =
        allowed ? std::min<Count>(before, std::llround(allowed(state.lane, to_seconds(now)))) : before;
    const Origin origin{state.lane, state.delivered, std::max<Count>(0, through - state.delivered)};
    audit.committed(now, {lanes + state.lane, state.delivered, origin, record_size, now, now});
    state.delivered = origin.end();
  }
};

TEST(Trend, ASawtoothIsNotFallingBehind) {
  int sloped = 0;
  for (const Duration duration : {3s, 10s, 30s, 60s}) {
    for (const double rate : {0.2, 1.0, 20.0, 1000.0}) {
      for (std::uint64_t seed = 0; seed < 16; ++seed) {
        const Flow flow{.duration = duration,
                        .lanes = seed % 2 == 0 ? 1 : 3,
                        .rate = rate,
                        .poisson = seed % 4 >= 2,
                        .linger = seed % 8 >= 4 ? 100ms : 1000ms,
                        .retention = 1h,
                        .seed = seed};
        const auto total = flow.run().total;
        EXPECT_TRUE(total.lag_is_steady) << duration / 1s << " s at " << rate << ", seed " << seed;
        EXPECT_EQ(total.time_to_loss, std::nullopt) << duration / 1s << " s at " << rate << ", seed " << seed;
        if (total.lag_growth > 0.01 * total.arrivals) ++sloped;
      }
    }
  }
  EXPECT_GT(sloped, 30) << "the slope alone would have raised these alarms";
}

TEST(Trend, ATwoPercentDeficitIsSeenEvenUnderLargeTeeth) {
  for (const Duration linger : {10ms, 1000ms}) {
    for (const int lanes : {1, 4}) {
      const Flow flow{.lanes = lanes, .linger = linger, .allowed = [](int, double time) { return 980 * time; }};
      const auto findings = flow.run();
      EXPECT_FALSE(findings.total.lag_is_steady);
      EXPECT_FALSE(findings.topics.at(0).lag_is_steady);
      EXPECT_NEAR(findings.total.lag_growth, 20 * lanes, 3 * lanes);
      EXPECT_DOUBLE_EQ(findings.total.arrivals, 1000 * lanes);
    }
  }
}

TEST(Trend, AFewHugeTeethDoNotHideALargeDeficit) {
  int rising = 0;
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    const Flow flow{
        .duration = 40s, .linger = 8s, .allowed = [](int, double time) { return 500 * time; }, .seed = seed};
    const auto total = flow.run().total;
    if (total.lag_growth < 0.05 * total.arrivals) continue;
    ++rising;
    EXPECT_FALSE(total.lag_is_steady) << "seed " << seed;
  }
  EXPECT_GT(rising, 8);
}

TEST(Trend, HalfAPercentIsTolerated) {
  EXPECT_TRUE((Flow{.allowed = [](int, double time) { return 995 * time; }}).run().total.lag_is_steady);
}

TEST(Trend, OneStuckPartitionIsSeenAmongTheTeethOfMany) {
  const Flow flow{.duration = 40s, .lanes = 40, .linger = 1s, .allowed = [](int lane, double) { return lane * 1e9; }};
  EXPECT_FALSE(flow.run().total.lag_is_steady);
}

TEST(Trend, ALateStallIsSeenAtOneRecordASecond) {
  EXPECT_FALSE((Flow{.rate = 1, .allowed = [](int, double) { return 105; }}).run().total.lag_is_steady);
}

TEST(TimeToLoss, IsTheSoonerOfTheTwoRetentions) {
  Flow flow{.allowed = [](int, double time) { return 500 * time; }};
  EXPECT_EQ(flow.run().total.time_to_loss, std::nullopt);
  flow.retention = -1ms;
  flow.retention_bytes = -1;
  EXPECT_EQ(flow.run().total.time_to_loss, std::nullopt);
  flow.retention = 1h;
  EXPECT_NEAR(flow.run().total.time_to_loss.value(), (3600 - 60) / 0.5, 20);
  flow.retention_bytes = 100'000'000;
  EXPECT_NEAR(flow.run().total.time_to_loss.value(), (100e6 - 60e6) / 0.5e6, 1);
  flow.retention = 30s;
  EXPECT_EQ(flow.run().total.time_to_loss, 0);
}

TEST(TimeToLoss, IsNoneWhileABacklogShrinks) {
  const Flow flow{.allowed = [](int, double time) { return 1500 * time; }, .backlog_age = 10min, .retention = 1h};
  const auto total = flow.run().total;
  EXPECT_TRUE(total.lag_is_steady);
  EXPECT_EQ(total.time_to_loss, std::nullopt);
}

TEST(TimeToLoss, RunsForAStuckLaneThatGetsNothingNew) {
  Audit audit({.duration = 100s});
  audit.add_pipeline({.tasks = 1, .topics = {"orders"}, .lanes = {{.source = 0, .target = 1, .retention = 1000s}}});
  audit.committed(Instant{}, {0, 0, {0, 0, 5}, record_size});
  for (Instant now; now <= Instant{200s}; now += 100ms) audit.sample(now, 0);
  EXPECT_NEAR(audit.conclude(Instant{200s}, 0, {}, std::nullopt).total.time_to_loss.value(), 900, 1e-6);
}

TEST(Recovery, IsReadFromTheSamples) {
  // Stalls from 30 s to 50 s, then copies at twice the load: RPO is back to a second at 69 s.
  const Flow flow{.allowed = [](int, double time) { return 1000 * (time < 50 ? 30 : 30 + 2 * (time - 50)); }};
  EXPECT_NEAR(flow.run(FaultWindow{Instant{30s}, Instant{50s}}).recovery_time.value(), 19, 0.2);
  EXPECT_EQ(flow.run().recovery_time, std::nullopt);
  EXPECT_EQ(flow.run(FaultWindow{Instant{30s}, Instant{121s}}).recovery_time, std::nullopt);
}

// Of a fault that begins at 30 s and lasts.
std::optional<Duration> recovery(const std::vector<std::pair<Duration, Duration>>& stalls, Duration end,
                                 bool nothing_waits = false) {
  std::vector<RpoSample> samples;
  for (Duration now{}; now <= end; now += 100ms) {
    samples.push_back({Instant{now}, 0s});
    for (const auto& [from, to] : stalls) {
      if (now >= from && now < to) samples.back().rpo = now - from;
    }
  }
  return recovery_time(samples, {Instant{30s}, Instant{30s}}, nothing_waits);
}

TEST(Recovery, NeedsTenCalmSeconds) {
  EXPECT_EQ(recovery({}, 100s), 0s);
  EXPECT_EQ(recovery({{30s, 40s}}, 100s), 10s);
  EXPECT_EQ(recovery({{30s, 40s}, {45s, 50s}}, 100s), 20s);
  EXPECT_EQ(recovery({{30s, 40s}, {70s, 80s}}, 100s), 10s);
  EXPECT_EQ(recovery({{30s, 200s}}, 100s), std::nullopt);
  EXPECT_EQ(recovery({{30s, 40s}}, 45s), std::nullopt);
  EXPECT_EQ(recovery({{30s, 40s}}, 45s, true), 10s);
}

TEST(Recovery, IsJudgedAgainstThePeakBeforeTheFault) { EXPECT_EQ(recovery({{10s, 15s}, {30s, 35s}}, 100s), 0s); }

TEST(Recovery, WaitsForAStallThatBeginsLate) { EXPECT_EQ(recovery({{39500ms, 60s}}, 100s), 30s); }

// Bursts of every size at every scale of time, which no straight line fits.
std::vector<Stretch> append_bursts(Appends& appends, Duration duration, bool delivered) {
  Random random(1, "bursts");
  std::vector<Stretch> added;
  Rank next = 0;
  for (Instant now; now < Instant{duration}; now += from_seconds(0.01 / std::pow(1 - random.uniform(), 0.8))) {
    const auto count = static_cast<Count>(1 / (1 - random.uniform()));
    added.push_back({{next, next + count}, now, now});
    appends.add(added.back(), record_size);
    next += count;
    if (appends.crowded()) appends.coarsen(now, delivered ? next : 0);
  }
  return added;
}

TEST(Appends, StayWithinTheirToleranceInLogarithmicMemory) {
  for (const bool delivered : {false, true}) {
    const double tolerance = delivered ? Appends::delivered_tolerance : Appends::waiting_tolerance;
    for (const Duration duration : {100s, 10000s}) {
      Appends appends;
      const auto added = append_bursts(appends, duration, delivered);
      EXPECT_LT(static_cast<double>(appends.entries()), std::log(to_seconds(duration) / 0.01) / tolerance);
      double worst = 0;
      for (const auto& stretch : added) {
        for (const Rank rank : {stretch.ranks.first, stretch.ranks.end - 1}) {
          const auto error = std::chrono::abs(appends.at(rank).appended - stretch.first);
          worst = std::max(worst, to_seconds(error) / to_seconds(Instant{duration} - stretch.first));
        }
      }
      EXPECT_LE(worst, tolerance * 1.001);
    }
  }
}

}  // namespace
}  // namespace mirrorlab::audit
