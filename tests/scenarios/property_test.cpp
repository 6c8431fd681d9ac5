// What must hold of any run. MIRRORLAB_FIRST_SEED and MIRRORLAB_SEEDS choose other scenarios than the usual ones.
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "tests/scenarios/random_scenario.hpp"
#include "tests/support/runs.hpp"

namespace mirrorlab::runs {
namespace {

constexpr int usual_seeds = 600;

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

class RandomScenarios : public testing::Test {
 protected:
  void check(const DrawnScenario& drawn) {
    const Result result = run_text(drawn.yaml);
    check_faults_fired(drawn, result);
    check_produced(drawn, result);
    bool clean_so_far = drawn.clean_elections;
    for (const DrawnPipeline& pipeline : drawn.pipelines) {
      SCOPED_TRACE(pipeline.name);
      const auto of = [&](const std::string& name) { return number(result, pipeline.name + "." + name); };
      EXPECT_EQ(of("produced"), of("delivered") + of("pending") + of("lost"));
      for (const std::string name : {"pending", "lost", "duplicated", "reordered", "failures", "batches_retried"}) {
        EXPECT_GE(of(name), 0) << name;
        note(name, of(name) > 0);
      }
      // A disk may be 100 ms behind with its writes.
      EXPECT_LE(of("throughput"), pipeline.ceiling * 1.01);
      note("near its ceiling", of("throughput") > 0.8 * pipeline.ceiling);
      EXPECT_TRUE(!drawn.safe || of("lost") == 0) << of("lost");
      if (note("safe", drawn.safe && drawn.roomy)) {
        EXPECT_EQ(of("pending"), 0);
        EXPECT_EQ(of("delivered"), number(result, drawn.pipelines.front().name + ".produced"));
      }

      // A pipeline passes on what those before it did to the records.
      clean_so_far = clean_so_far && pipeline.acks_all && of("failures") + of("records_skipped") == 0;
      const bool retried = of("batches_retried") > 0;
      if (clean_so_far && pipeline.idempotent && of("restarts") == 0) {
        note("idempotent and retried", retried);
        EXPECT_EQ(of("duplicated"), 0);
        EXPECT_EQ(of("reordered"), 0);
      }
      if (clean_so_far && pipeline.java && pipeline.one_in_flight) {
        note("one in flight and retried", retried);
        EXPECT_EQ(of("reordered"), 0);
      }
      clean_so_far = clean_so_far && of("duplicated") + of("reordered") == 0;
    }
  }

  void check_faults_fired(const DrawnScenario& drawn, const Result& result) {
    std::map<std::string, std::size_t> due;
    for (const DrawnFault& fault : drawn.faults) due[fault.kind] += fault.times;
    for (const auto& [kind, times] : due) {
      EXPECT_EQ(times_of(result, kind).size(), times) << kind;
      note(kind, true);
    }
    for (const RunEvent& event : result.events) note(event.kind, true);
  }

  // A cluster counts a record once it has committed it, which an unsafe one may never do.
  static void check_produced(const DrawnScenario& drawn, const Result& result) {
    const double produced = number(result, drawn.pipelines.front().name + ".produced");
    EXPECT_LE(produced, drawn.records + drawn.tolerance);
    if ((drawn.safe && drawn.roomy) || drawn.from_change_log) {
      EXPECT_GE(produced, drawn.records - drawn.tolerance);
    }
  }

  bool note(const std::string& what, bool happened) {
    seen[what] += happened ? 1 : 0;
    return happened;
  }

  std::map<std::string, int> seen;
};

int failures_so_far() { return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count(); }

TEST_F(RandomScenarios, KeepEveryPromise) {
  const int first = from_environment("MIRRORLAB_FIRST_SEED", 1);
  const int seeds = from_environment("MIRRORLAB_SEEDS", usual_seeds);
  for (int seed = first; seed < first + seeds; ++seed) {
    const DrawnScenario drawn = draw_scenario(seed);
    const int before = failures_so_far();
    try {
      check(drawn);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    EXPECT_EQ(failures_so_far(), before) << "in this scenario:\n" << drawn.yaml;
  }
  if (seeds < usual_seeds) return;

  // Without these, the promises above would be empty.
  for (const char* what : {"broker_crash",
                           "broker_stop",
                           "broker_freeze",
                           "broker_isolate",
                           "rolling_restart",
                           "leader_change",
                           "follower_stall",
                           "disk_slow",
                           "link_cut",
                           "link_degrade",
                           "worker_crash",
                           "worker_stop",
                           "worker_freeze",
                           "large_record",
                           "broker_fenced",
                           "isr_shrink",
                           "log_truncated",
                           "unclean_election",
                           "worker_lost",
                           "pending",
                           "lost",
                           "duplicated",
                           "reordered",
                           "failures",
                           "safe",
                           "near its ceiling",
                           "idempotent and retried",
                           "one in flight and retried"}) {
    EXPECT_GT(seen[what], 0) << "no run had: " << what;
  }
}

}  // namespace
}  // namespace mirrorlab::runs
