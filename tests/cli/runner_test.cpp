#include "testbed/run/runner.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

namespace mirrorlab {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

ScenarioSource tiny(std::vector<std::string> overrides = {}) {
  auto source = open_scenario(MIRRORLAB_SOURCE_DIR "/tests/cli/tiny.yaml");
  source.overrides = std::move(overrides);
  return source;
}

ScenarioSource endless() { return tiny({"duration=1d"}); }

pid_t child_of(pid_t parent) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    std::ifstream stat(entry.path() / "stat");
    pid_t id = 0;
    pid_t its_parent = 0;
    std::string name;
    std::string state;
    if (stat >> id >> name >> state >> its_parent && its_parent == parent) return id;
  }
  throw std::logic_error("there is no such child");
}

// Kills a process once, at the first sign of a run.
Runner::Progress killing(const std::function<pid_t()>& victim) {
  return [victim, done = false](double simulated) mutable {
    if (simulated > 0 && !std::exchange(done, true)) kill(victim(), SIGKILL);
  };
}

pid_t engine_id() { return child_of(getpid()); }

TEST(Runner, ServesManyRunsFromOneEngineAndEndsIt) {
  {
    Runner runner;
    const auto first = runner.run(tiny());
    const auto engine = engine_id();
    EXPECT_NE(runner.run(tiny({"seed=2"})).metrics, first.metrics);
    EXPECT_EQ(runner.run(tiny()).metrics, first.metrics);
    EXPECT_EQ(engine_id(), engine);
    EXPECT_GT(first.run.wall_time, 0);
  }
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(Runner, BringsBackAnInputErrorWhole) {
  auto source = tiny();
  read_scenario(source);
  source.folder.reset();
  source.text += "durration: 1 s\n";
  const auto diagnostic_of = [](const std::function<void()>& attempt) {
    try {
      attempt();
    } catch (const InputError& error) {
      return error.diagnostic();
    }
    return Diagnostic{};
  };
  Runner runner;
  const auto remote = diagnostic_of([&] { runner.run(source); });
  EXPECT_EQ(remote.where.line, 21);
  EXPECT_EQ(remote, diagnostic_of([&] { read_scenario(source); }));
  EXPECT_TRUE(runner.run(tiny()).passed());
}

TEST(Runner, NamesTheSignalThatEndedARunAndKeepsItsEngine) {
  Runner runner;
  runner.run(tiny());
  const auto engine = engine_id();
  EXPECT_THAT([&] { runner.run(endless(), killing([&] { return child_of(engine); })); },
              ThrowsMessage<RunError>(HasSubstr("the simulation was ended by signal 9")));
  EXPECT_TRUE(runner.run(tiny()).passed());
  EXPECT_EQ(engine_id(), engine);
}

TEST(Runner, ReplacesAnEngineThatDiesBusyOrIdle) {
  Runner runner;
  EXPECT_THAT([&] { runner.run(endless(), killing(engine_id)); },
              ThrowsMessage<RunError>(HasSubstr("mirrorlab-engine was ended by signal 9")));
  EXPECT_TRUE(runner.run(tiny()).passed());

  const auto engine = engine_id();
  kill(engine, SIGKILL);
  siginfo_t death{};
  waitid(P_PID, engine, &death, WEXITED | WNOWAIT);
  EXPECT_TRUE(runner.run(tiny()).passed());
}

TEST(Runner, NeverTakesAnAbandonedRunsAnswerForTheNext) {
  Runner runner;
  EXPECT_THROW(runner.run(tiny({"seed=5"}), [](double) { throw std::range_error("enough"); }), std::range_error);
  EXPECT_EQ(runner.run(tiny({"seed=6"})).seed, 6);
}

TEST(Runner, WorksFromSeveralThreadsAtOnce) {
  const auto expected = Runner().run(tiny()).metrics;
  std::vector<Fields> found(4);
  {
    std::vector<std::jthread> threads;
    for (auto& metrics : found) threads.emplace_back([&metrics] { metrics = Runner().run(tiny()).metrics; });
  }
  EXPECT_THAT(found, testing::Each(expected));
}

}  // namespace
}  // namespace mirrorlab
