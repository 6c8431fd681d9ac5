#include "testbed/report/summary.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "base/text.hpp"

namespace mirrorlab::report {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr Style utf8{.unicode = true};

Value whole(std::int64_t count) { return count; }

void set(Result& result, const std::string& metric, const Value& value) {
  std::ranges::find(result.metrics, metric, &Fields::value_type::first)->second = value;
}

Result healthy() {
  Result result{
      .scenario = "orders.yaml", .seed = 7, .run = {.simulated_time = 120, .wall_time = 0.5, .requests = 250000}};
  result.versions = {{"backup", "3.9"}, {"dr", "java-3.9"}};
  result.metrics = {
      {"dr.produced", whole(240000)}, {"dr.delivered", whole(240000)}, {"dr.pending", whole(0)},
      {"dr.lost", whole(0)},          {"dr.duplicated", whole(0)},     {"dr.reordered", whole(0)},
      {"dr.failures", whole(0)},      {"dr.first_failure_at", {}},     {"dr.throughput", 1998000.0},
      {"dr.rpo_max", 0.25},           {"dr.lag_growth", 0.0},          {"dr.keeps_up", true},
      {"dr.time_to_loss", {}},        {"dr.bottleneck", "none"},       {"backup.leader_changes", whole(0)},
      {"backup.truncated", whole(0)}, {"backup.offline_time", 0.0}};
  result.expectations = {{{.metric = "dr.lost", .equals = whole(0)}, whole(0), true}};
  result.explanations = {{"dr", "It kept up.\n"}};
  return result;
}

Result troubled() {
  auto result = healthy();
  const Fields changes{{"dr.delivered", whole(208800)},
                       {"dr.pending", whole(30000)},
                       {"dr.lost", whole(1200)},
                       {"dr.duplicated", whole(64)},
                       {"dr.failures", whole(2)},
                       {"dr.first_failure_at", 41.5},
                       {"dr.rpo_max", 15.004},
                       {"dr.lag_growth", 500.0},
                       {"dr.keeps_up", false},
                       {"dr.bottleneck", "failure"},
                       {"backup.leader_changes", whole(8)},
                       {"backup.offline_time", 9.5}};
  for (const auto& [metric, value] : changes) set(result, metric, value);
  result.expectations = {{{.metric = "dr.lost", .equals = whole(0)}, whole(1200), false},
                         {{.metric = "dr.rpo_max", .min = 1, .max = 15}, 15.004, false},
                         {{.metric = "dr.recovery_time", .max = 30}, {}, false},
                         {{.metric = "dr.reordered", .equals = whole(0)}, whole(0), true}};
  result.explanations = {
      {"dr",
       "Task 1 failed at 41.5 s, when a batch had waited longer than delivery.timeout.ms, which is 11 s "
       "here, for a leader. Nothing restarts it.\nWait longer:\n  delivery.timeout.ms=120000\n"
       "The lost records were confirmed by a leader alone.\n"}};
  result.events.push_back({30, "broker_crash", "backup/1", "killed"});
  for (int i = 0; i < 20; ++i) result.events.push_back({30.0 + i / 2.0, "retry", "dr/1", "NetworkException"});
  result.events.push_back(
      {41.5, "task_failed", "dr/1",
       "TimeoutException: Expiring 16 record(s) for primary.orders-0: 11000 ms has passed since batch creation"});
  result.events.push_back({100, "broker_crash", "backup/2", "killed"});
  result.timeline = {{"time", {}}, {"dr.lag", {}}};
  for (int second = 0; second <= 120; ++second) {
    result.timeline[0].values.push_back(second);
    result.timeline[1].values.push_back(second > 30 && second < 42 ? (second - 30) * 2000
                                                                   : std::max(100, (second - 60) * 500));
  }
  result.warnings = {"a line is ignored"};
  result.not_modelled = {"TLS", "quotas"};
  return result;
}

std::string unwrapped(const Result& result) { return join(split(summary(result, {}), '\n'), " "); }

// Run with MIRRORLAB_UPDATE_SNAPSHOTS=1 to write it anew, then review the diff.
void expect_snapshot(const std::string& name, const std::string& text) {
  const auto path = MIRRORLAB_SOURCE_DIR "/tests/testbed/report/" + name;
  if (std::getenv("MIRRORLAB_UPDATE_SNAPSHOTS") != nullptr) std::ofstream(path) << text;
  std::ostringstream saved;
  saved << std::ifstream(path).rdbuf();
  EXPECT_EQ(text, saved.str());
}

TEST(Summary, MatchesItsSnapshots) {
  expect_snapshot("healthy.txt", summary(healthy(), utf8));
  expect_snapshot("troubled.txt", summary(troubled(), utf8));
}

TEST(Summary, DoesNotReassureWithoutExpectations) {
  auto result = troubled();
  result.expectations.clear();
  EXPECT_THAT(summary(result, {}),
              StartsWith("NOT JUDGED: the scenario sets no expectations.\ndr: Of 240,000 records, 1,200 LOST"));
}

TEST(Summary, IsGreenOnlyIfNothingWentWrong) {
  EXPECT_THAT(summary(healthy(), {.colour = true}), StartsWith("\x1b[1;32mMET: 1 of 1 expectation."));
  const Fields troubles{{"dr.lost", whole(1)},     {"dr.duplicated", whole(1)}, {"dr.reordered", whole(1)},
                        {"dr.pending", whole(1)},  {"dr.failures", whole(1)},   {"dr.keeps_up", false},
                        {"dr.time_to_loss", 60.0}, {"dr.produced", whole(0)},   {"dr.lost", {}}};
  for (const auto& [metric, value] : troubles) {
    auto result = healthy();
    set(result, metric, value);
    const auto text = summary(result, {.colour = true});
    EXPECT_THAT(text, HasSubstr("but see what happened")) << metric;
    EXPECT_THAT(text, Not(HasSubstr("\x1b[1;32m"))) << metric;
  }
}

TEST(Summary, NeverTakesAMissingFigureForZero) {
  auto result = healthy();
  set(result, "dr.lost", {});
  EXPECT_THAT(unwrapped(result), HasSubstr("none duplicated, reordered or still waiting."));
  EXPECT_THAT(unwrapped(result), HasSubstr("Not measured: lost."));
}

TEST(Summary, FitsTheWidthWhateverItIsGiven) {
  auto result = troubled();
  const std::string name(150, 'n');
  std::string wide;
  for (int i = 0; i < 80; ++i) wide += "注";
  result.scenario = wide;
  result.explanations.emplace_back(name, name + " " + wide + "\n");
  result.metrics.emplace_back(name + ".bottleneck", name);
  result.metrics.emplace_back("c" + name + ".truncated", whole(5));
  result.timeline[1].values[3] = 9e17;
  result.timeline[1].values[4] = NAN;
  for (const auto style : {Style{}, utf8}) {
    std::istringstream lines(summary(result, style));
    for (std::string line; std::getline(lines, line);) EXPECT_LE(width_of(line), 100) << line;
  }
}

TEST(Summary, LeavesALineToCopyWhole) {
  auto result = healthy();
  const auto setting = "  topics = " + join(std::vector<std::string>(30, "orders"), ", ") + "\n";
  result.explanations[0].second += setting;
  EXPECT_THAT(summary(result, {}), HasSubstr(setting));
}

TEST(Summary, ChartsASpikeOfOneSample) {
  auto result = healthy();
  result.timeline = {{"time", {}}, {"dr.lag", std::vector<double>(5000)}};
  for (int second = 0; second < 5000; ++second) result.timeline[0].values.push_back(second);
  result.timeline[1].values[2501] = 777;
  EXPECT_THAT(summary(result, {}), HasSubstr("  777 +" + std::string(36, ' ') + "#\n"));
}

TEST(Printable, SpellsOutWhatCouldSteerATerminal) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\x7f", utf8), R"(a\x1b[2J\x0d\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b\xe2\x80\x8f", utf8), R"(\u009b\u200f)");
  EXPECT_EQ(printable("\xff\xc0\x9b\xe2\x82", utf8), R"(\xff\xc0\x9b\xe2\x82)");
  EXPECT_EQ(printable("Zürich {}", utf8), "Zürich {}");
  EXPECT_EQ(printable("Zürich", {}), R"(Z\u00fcrich)");
}

}  // namespace
}  // namespace mirrorlab::report
