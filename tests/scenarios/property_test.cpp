// What must hold of any run. MIRRORLAB_FIRST_SEED and MIRRORLAB_SEEDS choose other scenarios than the usual ones.
#include <gtest/gtest.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/text.hpp"
#include "experiment/result_json.hpp"
#include "tests/scenarios/random_scenario.hpp"
#include "tests/support/runs.hpp"

namespace mirrorlab::runs {
namespace {

constexpr int usual_seeds = 540;

int from_environment(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

// One pipeline's part of a result.
struct Figures {
  const Result& result;
  std::string pipeline;

  double operator()(const std::string& name) const { return number(result, pipeline + "." + name); }
  [[nodiscard]] const Value& value(const std::string& name) const { return metric(result, pipeline + "." + name); }
  [[nodiscard]] bool has(const std::string& name) const { return number_in(value(name)).has_value(); }
  [[nodiscard]] const std::vector<Fields>& rows(const std::string& table) const {
    return std::ranges::find(result.tables, pipeline + "." + table, &Table::name)->rows;
  }
};

// NaN where there is none.
double cell_of(const Fields& row, std::string_view name) { return number_in(*find_field(row, name)).value_or(NAN); }

void check_form(const Result& result) {
  for (const auto& [name, value] : result.metrics) {
    const double figure = number_in(value).value_or(0);
    EXPECT_TRUE(figure >= 0 || name.ends_with(".lag_growth")) << name << " is " << figure;
    EXPECT_TRUE(figure <= 100.001 || !name.ends_with("_pct")) << name << " is " << figure;
  }
  EXPECT_TRUE(std::ranges::is_sorted(result.events, {}, &RunEvent::at));
  for (const Series& series : result.timeline) EXPECT_EQ(series.values.size(), result.timeline.front().values.size());
  static const RE2 nonsense(R"(\b(nan|inf)\b|[ (]-\d[\d.,]* (s|ms|min|records|[kMG]?B)\b)");
  for (const auto& [pipeline, text] : result.explanations)
    EXPECT_FALSE(text.empty() || RE2::PartialMatch(text, nonsense)) << text;
}

void check_counts(const Figures& of) {
  EXPECT_EQ(of("produced"), of("delivered") + of("pending") + of("lost"));
  for (const std::string name : {"produced", "delivered", "pending", "lost", "duplicated", "reordered"}) {
    double sum = 0;
    for (const Fields& task : of.rows("tasks")) {
      EXPECT_GE(cell_of(task, name), 0) << name;
      sum += cell_of(task, name);
    }
    EXPECT_EQ(sum, of(name)) << name;
  }
  EXPECT_EQ(of.has("first_failure_at"), of("failures") > 0);
  EXPECT_TRUE(!of.has("drain_time") || of("pending") == 0);
}

void check_pace(const DrawnScenario& drawn, const DrawnPipeline& pipeline, const Figures& of) {
  // What was begun in the warm-up may end after it. A disk may be 100 ms behind, and XDR's caps allow a first burst.
  const double seconds = drawn_duration + (pipeline.kind == DrawnPipeline::Kind::xdr ? 1 : 0.3);
  // Spark's costs are by the record, whatever its size.
  if (pipeline.kind != DrawnPipeline::Kind::spark ||
      !std::ranges::count(drawn.faults, "large_record", &DrawnFault::kind)) {
    EXPECT_LE(of("throughput") * (drawn_duration - drawn.warmup), pipeline.ceiling * seconds);
  }
  EXPECT_LE(of("cpu_peak"), 1.001);
  EXPECT_EQ(std::get<bool>(of.value("keeps_up")), std::get<std::string>(of.value("bottleneck")) == "none");
  EXPECT_TRUE(of.has("latency_max") || of("delivered") <= drawn.backlog || drawn.warmup > 0);
  if (!of.has("latency_max")) return;
  EXPECT_LE(of("latency_p50"), of("latency_p99"));
  EXPECT_LE(of("latency_p99"), of("latency_max"));
  EXPECT_LE(of("latency_max"), of("rpo_max") * 1.02) << "a record waits until it arrives";
}

// The driver's own account of its batches, against the audit's.
void check_batches(const DrawnPipeline& job, const Figures& of, bool source_keeps_all) {
  double finished = 0;
  for (const Fields& batch : of.rows("batches")) {
    EXPECT_DOUBLE_EQ(cell_of(batch, "time"), cell_of(batch, "batch") * job.batch_interval);
    EXPECT_LE(cell_of(batch, "records"), job.largest_batch);
    if (std::isnan(cell_of(batch, "total_delay"))) continue;
    finished += cell_of(batch, "records");
    EXPECT_GE(cell_of(batch, "scheduling_delay"), 0);
    EXPECT_GE(cell_of(batch, "processing_time"), 0);
    EXPECT_LE(cell_of(batch, "total_delay"), of("total_delay_max"));
  }
  // A restart takes lost blocks out of their batch, though tasks may have written their records.
  EXPECT_TRUE(finished >= of("delivered") || of("restarts") > 0) << finished;
  if (source_keeps_all) {
    EXPECT_LE(finished, of("delivered") + of("duplicated"));
  }
  if (of.has("processing_time_mean")) {
    EXPECT_LE(of("processing_time_mean"), std::min(of("processing_time_max"), of("total_delay_mean")) + 1e-9);
  }
}

// Aerospike's own counters, against each other and the audit.
void check_shipping(const DrawnScenario& drawn, const DrawnPipeline& ship, const Figures& of) {
  const auto& destinations = of.rows("destinations");
  for (const Fields& destination : destinations) {
    EXPECT_GE(cell_of(destination, "delivered"), of("delivered"));
    EXPECT_LE(cell_of(destination, "delivered"), destinations.size() > 1 ? of("produced") : of("delivered"));
  }
  EXPECT_LE(of("dlog_logged"), of("produced") * ship.copies);
  EXPECT_TRUE(!drawn.safe || of("dlog_logged") >= of("produced"));
  const double processed = of("dlog_processed_main") + of("dlog_processed_replica") + of("dlog_processed_link_down");
  const double due = processed - of("xdr_hotkey_skip") + of("xdr_hotkey_fetch");
  EXPECT_LE(of("xdr_read_success"), due);
  // A node that stops takes its unfinished reads with it.
  if (drawn.safe && drawn.roomy && drawn.faults.empty()) {
    EXPECT_EQ(of("xdr_read_success"), due);
  }
  EXPECT_LE(of("xdr_ship_success"), of("xdr_read_success") * static_cast<double>(destinations.size()));
  EXPECT_LE(of("lag_max"), of("produced"));
  if (!ship.new_keys) return;
  EXPECT_LE(of("delivered"), of("xdr_read_success"));
  EXPECT_EQ(of("reordered"), 0);
  EXPECT_TRUE(of("duplicated") == 0 || !drawn.faults.empty() || of("dlog_relogged") > 0);
}

class RandomScenarios : public testing::Test {
 protected:
  void check(const DrawnScenario& drawn, int seed) {
    const Result result = run_text(drawn.yaml);
    check_form(result);
    check_faults_fired(drawn, result);
    check_produced(drawn, result);
    // A pipeline passes on what those before it did to the records.
    bool clean_so_far = drawn.clean_elections;
    for (const DrawnPipeline& pipeline : drawn.pipelines) {
      SCOPED_TRACE(pipeline.name);
      const Figures of{result, pipeline.name};
      check_counts(of);
      check_pace(drawn, pipeline, of);
      check_safety(drawn, pipeline, of);
      switch (pipeline.kind) {
        case DrawnPipeline::Kind::producer: clean_so_far = check_producer(pipeline, of, clean_so_far); break;
        case DrawnPipeline::Kind::spark: check_job(drawn, pipeline, of, clean_so_far); break;
        case DrawnPipeline::Kind::xdr: check_shipping(drawn, pipeline, of); break;
      }
    }
    if (seed % 15 == 0) check_repeats(drawn, result);
    if (seed % 5 == 1) check_losses_are_final(drawn, result);
  }

  void check_safety(const DrawnScenario& drawn, const DrawnPipeline& pipeline, const Figures& of) {
    const std::string kind = pipeline.kind == DrawnPipeline::Kind::producer ? "producer" : pipeline.name;
    for (const std::string name : {"pending", "lost", "duplicated", "reordered", "failures"})
      note(kind + " " + name, of(name) > 0);
    note(kind + " near its ceiling", of("throughput") > 0.8 * pipeline.ceiling);
    EXPECT_TRUE(!drawn.safe || of("lost") == 0) << of("lost");
    if (!note(kind + " safe", drawn.safe && drawn.roomy)) return;
    EXPECT_EQ(of("pending"), 0);
    EXPECT_EQ(of("delivered"), number(of.result, drawn.pipelines.front().name + ".produced"));
  }

  // Returns whether its target holds each record once, in order and for good.
  bool check_producer(const DrawnPipeline& pipeline, const Figures& of, bool source_is_clean) {
    if (!source_is_clean || !pipeline.acks_all || of("failures") + of("records_skipped") > 0) return false;
    const bool retried = of("batches_retried") > 0;
    if (pipeline.idempotent && of("restarts") == 0) {
      note("idempotent and retried", retried);
      EXPECT_EQ(of("duplicated"), 0);
      EXPECT_EQ(of("reordered"), 0);
    }
    if (pipeline.java && pipeline.one_in_flight) {
      note("one in flight and retried", retried);
      EXPECT_EQ(of("reordered"), 0);
    }
    return of("duplicated") + of("reordered") == 0;
  }

  void check_job(const DrawnScenario& drawn, const DrawnPipeline& job, const Figures& of, bool source_is_clean) {
    check_batches(job, of, drawn.clean_elections);
    note("job in a chain", drawn.pipelines.size() > 1);
    note("spilled", of("spilled") > 0);
    if (!source_is_clean) return;
    if (of("task_failures") + of("failures") == 0) {
      EXPECT_EQ(of("duplicated"), 0);
    }
    if (job.one_job) {
      EXPECT_EQ(of("reordered"), 0);
    }
  }

  static void check_repeats(const DrawnScenario& drawn, Result result) {
    Result again = run_text(drawn.yaml);
    result.run.wall_time = again.run.wall_time;
    EXPECT_TRUE(to_json(result) == to_json(again)) << "a second run differs";
  }

  // What a run that is cut short calls lost does not arrive later.
  static void check_losses_are_final(const DrawnScenario& drawn, const Result& result) {
    const Result cut_short = run_text(drawn.yaml, {"drain=0s"});
    for (const DrawnPipeline& pipeline : drawn.pipelines) {
      const Figures early{cut_short, pipeline.name};
      const Figures late{result, pipeline.name};
      // A restart from an old commit may happen to bring it, here and further down the chain. So may a fetch that was
      // on its way when the source deleted its records, which a mirror does not count as held.
      const bool may_return = late("restarts") > early("restarts") || drawn.expires;
      if (pipeline.kind == DrawnPipeline::Kind::producer && may_return) return;
      EXPECT_LE(early("lost"), late("lost")) << pipeline.name;
    }
  }

  void check_faults_fired(const DrawnScenario& drawn, const Result& result) {
    std::map<std::string, std::size_t> due;
    for (const DrawnFault& fault : drawn.faults) due[fault.kind] += fault.times;
    for (const auto& [kind, times] : due) EXPECT_EQ(times_of(result, kind).size(), times) << kind;
    for (const RunEvent& event : result.events) note(event.kind, true);
  }

  // A cluster counts a record once it has committed it, which an unsafe one may never do.
  static void check_produced(const DrawnScenario& drawn, const Result& result) {
    const Figures of{result, drawn.pipelines.front().name};
    const bool is_xdr = drawn.pipelines.front().kind == DrawnPipeline::Kind::xdr;
    const double offered = of("produced") + (is_xdr ? of("unwritten") : 0);
    EXPECT_LE(offered, drawn.records + drawn.tolerance);
    if ((drawn.safe && drawn.roomy) || drawn.from_change_log || is_xdr) {
      EXPECT_GE(offered, drawn.records - drawn.tolerance);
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
    SCOPED_TRACE("seed " + std::to_string(seed));
    const DrawnScenario drawn = draw_scenario(seed);
    const int before = failures_so_far();
    try {
      check(drawn, seed);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
    }
    EXPECT_EQ(failures_so_far(), before) << "in this scenario:\n" << drawn.yaml;
  }
  if (seeds < usual_seeds) return;

  // Without these, the promises above would be empty.
  const auto wanted = split(
      "broker_crash, broker_stop, broker_freeze, broker_isolate, rolling_restart, leader_change, follower_stall, "
      "disk_slow, link_cut, link_degrade, worker_crash, worker_stop, worker_freeze, large_record, "
      "broker_fenced, isr_shrink, log_truncated, unclean_election, worker_lost, "
      "producer pending, producer lost, producer duplicated, producer reordered, producer failures, producer safe, "
      "producer near its ceiling, idempotent and retried, one in flight and retried, "
      "job pending, job lost, job duplicated, job failures, job safe, job in a chain, "
      "executor_lost, receiver_lost, application_restarted, spilled, "
      "ship pending, ship lost, ship duplicated, ship safe, ship near its ceiling, "
      "failed_node_shipping, log_replayed, log_overwritten, writes_refused, link_up",
      ',');
  for (const std::string& what : wanted) {
    RecordProperty(what, seen[what]);
    EXPECT_GT(seen[what], 0) << "no run had: " << what;
  }
}

}  // namespace
}  // namespace mirrorlab::runs
