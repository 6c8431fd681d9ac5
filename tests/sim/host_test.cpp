#include <gmock/gmock.h>

#include <string>

#include "base/error.hpp"
#include "base/random.hpp"
#include "sim/topology.hpp"

namespace mirrorlab::sim {
namespace {

using testing::ElementsAre;

TEST(Loop, FiresByTimeAndThenByOrderOfSetting) {
  Loop loop;
  Random random(1, "timers");
  std::vector<std::pair<Instant, int>> fired;
  std::vector<std::pair<Instant, int>> expected;
  std::deque<Timer> timers;
  const auto any_time = [&] { return Instant{1s * random.below(20)}; };
  for (int index = 0; index < 300; ++index) {
    timers.emplace_back(loop, [&, index] { fired.emplace_back(loop.now(), index); }).set(any_time());
  }
  for (int index = 0; index < 300; ++index) {
    const Instant due = index % 3 == 0 ? never : any_time();
    timers[index].set(due);
    if (due != never) expected.emplace_back(due, index);
  }
  loop.run();
  std::ranges::sort(expected);
  EXPECT_EQ(fired, expected);
}

TEST(Loop, SetByOnlyBringsATimerForward) {
  Loop loop;
  Timer timer(loop, [] {});
  for (const auto due : {5s, 3s, 9s}) timer.set_by(Instant{due});
  loop.run();
  EXPECT_EQ(loop.now(), Instant{3s});
}

TEST(Loop, ForgetsTheTimersOfADeadOwnerAndStopsWhenTold) {
  Loop loop;
  std::string fired;
  Agenda agenda(loop);
  Agenda(loop).after(1s, [&] { fired += "dead"; });
  agenda.after(2s, [&] { loop.stop(); });
  agenda.after(3s, [&] { fired += "late"; });
  loop.run();
  EXPECT_EQ(fired, "");
  loop.run();
  EXPECT_EQ(fired, "late");
}

TEST(Loop, ReportsTimeThatStandsStill) {
  Loop loop;
  Timer timer(loop, [&] { timer.set_now(); });
  timer.set_now();
  EXPECT_THROW(loop.run(), RunError);
}

TEST(Loop, ReportsTimeThatOnlyCreeps) {
  Loop loop;
  Timer timer(loop, [&] { timer.set_after(1ns); });
  timer.set_now();
  EXPECT_THROW(loop.run(), RunError);
}

TEST(Gate, HoldsTimersUntilEveryClosureIsOver) {
  Loop loop;
  Gate gate(loop);
  Agenda outside(loop);
  Agenda inside(gate);
  std::vector<std::pair<int, double>> fired;
  for (const int due : {2, 1, 9}) inside.after(1s * due, [&, due] { fired.emplace_back(due, to_seconds(loop.now())); });
  Timer cancelled(gate, [] { FAIL(); });
  cancelled.set_after(1s);
  gate.close();
  gate.close();
  outside.after(3s, [&] { cancelled.cancel(); });
  for (const auto opens : {4s, 5s}) outside.after(opens, [&] { gate.open(); });
  loop.run();
  EXPECT_THAT(fired, ElementsAre(std::pair(1, 5.0), std::pair(2, 5.0), std::pair(9, 9.0)));
}

class Cores : public testing::Test {
 protected:
  void start(Duration cost) {
    threads.emplace_back(host.cpu, [this] { finished.push_back(loop.now().time_since_epoch() / 1ms); }).work(cost);
  }

  Loop loop;
  Host host{loop, 0, {.cores = 2}};
  Agenda agenda{loop};
  std::deque<Thread> threads;
  std::vector<std::int64_t> finished;
};

TEST_F(Cores, GiveAThreadOneAtMost) {
  start(1s);
  loop.run();
  EXPECT_THAT(finished, ElementsAre(1000));
}

TEST_F(Cores, AreSharedEqually) {
  for (const auto cost : {1s, 1s, 2s, 3s}) start(cost);
  loop.run();
  EXPECT_THAT(finished, ElementsAre(2000, 2000, 3000, 4000));
  EXPECT_EQ(host.cpu.busy_time(), 7s);
}

TEST_F(Cores, DoNothingWhileFrozen) {
  start(2s);
  agenda.after(1s, [this] { host.freeze(); });
  agenda.after(6s, [this] { host.thaw(); });
  loop.run();
  EXPECT_THAT(finished, ElementsAre(7000));
  EXPECT_EQ(host.cpu.busy_time(), 2s);
}

TEST(Disk, ServesInOrderAndLetsWritersRunALittleAhead) {
  Disk disk(1e6);
  EXPECT_EQ(disk.write({}, 50'000), Instant{});
  EXPECT_FALSE(disk.saturated({}));
  EXPECT_EQ(disk.write({}, 950'000), Instant{900ms});
  EXPECT_TRUE(disk.saturated({}));
  EXPECT_EQ(disk.read({}, 1'000'000), Instant{2s});
  disk.slow_by(4);
  EXPECT_EQ(disk.read(Instant{10s}, 1'000'000), Instant{14s});
}

TEST(Disk, RegainsItsSpeedInTheMiddleOfARequest) {
  Disk disk(1e6);
  disk.slow_by(2, Instant{12s});
  disk.slow_by(5, Instant{10s});
  EXPECT_EQ(disk.read({}, 3'000'000), Instant{10s + 2s + 1s});
  EXPECT_EQ(disk.read(Instant{20s}, 1'000'000), Instant{21s});
}

}  // namespace
}  // namespace mirrorlab::sim
