// Plays a spark pipeline. To the audit, each partition of a direct stream and each receiver is a task.
#include <algorithm>

#include "models/spark/application.hpp"
#include "testbed/engine/probes.hpp"
#include "testbed/explain/spark/story.hpp"
#include "testbed/figures/metrics.hpp"
#include "testbed/figures/spark.hpp"

namespace mirrorlab::engine {
namespace {

audit::PipelinePlan plan_of(const spark::Context& context) {
  audit::PipelinePlan plan;
  for (const spark::Lane& lane : context.lanes) {
    const kafka::Partition& source = *lane.partition;
    if (lane.topic == std::ssize(plan.topics)) plan.topics.push_back(source.topic->name);
    plan.tasks = std::max(plan.tasks, lane.reader + 1);
    plan.lanes.push_back(
        {source.key, lane.output, lane.reader, lane.topic, source.config->retention, source.config->retention_bytes});
  }
  return plan;
}

class SparkPlayer final : public Player {
 public:
  SparkPlayer(Testbed& bed, const Pipeline& pipeline, const SparkSpec& spec)
      : bed_(bed),
        application_(bed.world, pipeline, *bed.clusters[spec.from]),
        context_(application_.context()),
        plan_(plan_of(context_)),
        number_(bed.audit.add_pipeline(plan_)),
        tasks_(plan_.tasks),
        cpu_(pipeline.workers),
        profiler_(bed, pipeline, [this] { charge_holdups(); }) {}

  void start(sim::Callback on_failure) override {
    profiler_.start();
    application_.start(std::move(on_failure));
  }

  void crash(int worker) override { application_.take_down(worker, true); }
  void shut_down(int worker) override { application_.take_down(worker, false); }
  void restart(int worker) override { application_.restart(worker); }
  [[nodiscard]] sim::Host& host(int worker) const override { return application_.host(worker); }
  [[nodiscard]] bool has_settled(int worker) const override { return application_.has_settled(worker); }
  [[nodiscard]] bool has_work() const override { return application_.has_work(); }

  audit::Reading sample(bool sources_finished) override {
    reading_ = bed_.audit.sample(bed_.now(), number_);
    for (int worker = 0; worker < context_.spec.workers; ++worker)
      cpu_peak_ = std::max(cpu_peak_, cpu_.measure(worker, host(worker).cpu));
    if (bed_.now() <= bed_.loads_end()) down_as_loads_ended_ = !application_.is_running();
    note_outage();
    const bool drained = sources_finished && (reading_.lag == 0 || !has_work());
    drained_at_ = drained ? std::min(drained_at_, bed_.now()) : never;
    return reading_;
  }

  figures::Gauges::OfPipeline gauges() override {
    const BatchRecord* last = context_.spark.last_completed;
    const auto of_last = [last](Duration (BatchRecord::*figure)() const) {
      return last != nullptr ? to_seconds((last->*figure)()) : NAN;
    };
    const double waited = of_last(&BatchRecord::scheduling_delay);
    const double took = of_last(&BatchRecord::processing_time);
    Count in_kafka = 0;
    for (const spark::Lane& lane : context_.lanes) in_kafka += lane.untaken();
    return {.memory = static_cast<double>(application_.largest_heap()),
            .added = {{"scheduling_delay", waited},
                      {"processing_time", took},
                      {"total_delay", waited + took},
                      {"left_in_kafka", static_cast<double>(in_kafka)},
                      {"waitingBatches", application_.waiting_batches()},
                      {"lastCompletedBatch_schedulingDelay", 1000 * waited},
                      {"lastCompletedBatch_processingDelay", 1000 * took},
                      {"lastCompletedBatch_totalDelay", 1000 * (waited + took)}}};
  }

  void conclude(Result& result, std::optional<audit::FaultWindow> faults) const override {
    const Scenario& scenario = bed_.scenario;
    const Pipeline& pipeline = context_.spec;
    const SparkJob& job = context_.job;
    const explain::spark::Ending ending{outage_,
                                        explain::spark::last_step(scenario, std::get<SparkSpec>(pipeline.spec))};
    const explain::spark::Pace pace(context_.spark, job.batch_interval, bed_.loads_end(), bed_.now(), ending);
    const explain::Outcome outcome = outcome_of(pace, faults);
    result.versions.emplace_back(pipeline.name, "spark-" + job.config.version.text());
    figures::add_pipeline(result, pipeline.name, plan_.topics, outcome);
    figures::add_spark(
        result, pipeline.name, context_.spark, {scenario.warmup, scenario.duration}, bed_.now(),
        {{"stable", pace.stable && !is_failed()}, {"slots", Count{std::max(0, job.slots() - job.receivers)}}});
    result.explanations.emplace_back(
        pipeline.name, explain::spark::tell({scenario, pipeline, job, outcome, context_.spark, pace, ending}));
  }

 private:
  [[nodiscard]] bool is_failed() const {
    return down_as_loads_ended_ || !application_.is_running() || application_.is_failing();
  }

  void note_outage() {
    explain::spark::Outage current{.since = bed_.now()};
    for (int worker = 0; worker < context_.spec.workers; ++worker) {
      if (!application_.is_running() || context_.executors[worker] || context_.job.executor_cores[worker] == 0)
        continue;
      ++current.executors;
      current.slots += context_.job.slots_of(worker);
    }
    if (current.executors == outage_.executors && current.slots == outage_.slots) return;
    if (bed_.now() <= bed_.loads_end()) {
      outage_ = current;
    } else {
      outage_.until = std::min(outage_.until, bed_.now());
    }
  }

  void charge_holdups() {
    // Batches also queue when they are empty, which counts only if nothing else does.
    const double weight = std::max(static_cast<double>(reading_.lag), 1e-9);
    const auto causes = application_.holdups(plan_.tasks);
    was_held_up_ = was_held_up_ || application_.is_held_up(plan_.tasks);
    for (int task = 0; task < plan_.tasks; ++task) {
      if (causes[task] != Cause::none) tasks_[task].holdups[{causes[task]}] += weight;
    }
  }

  [[nodiscard]] explain::Outcome outcome_of(const explain::spark::Pace& pace,
                                            std::optional<audit::FaultWindow> faults) const {
    std::vector<audit::Outstanding> outstanding;
    application_.for_each_outstanding([&](int lane, const Origin& origin) { outstanding.push_back({lane, origin}); });
    explain::Outcome outcome{bed_.audit.conclude(bed_.now(), number_, outstanding, faults), context_.stats, tasks_};
    outcome.stats.cpu_peak = cpu_peak_;
    for (explain::TaskOutcome& task : outcome.tasks) task.failed = is_failed();
    audit::Tally& total = outcome.audit.total;
    // A source that delivers in bursts can give a slope to the lag of a job that nothing ever held up.
    if (!was_held_up_) total.lag_is_steady = true;
    // Long batches give the audit's lag too few teeth to show a slow rise, which the batches themselves do show.
    if (!pace.stable || pace.falls_behind_in_kafka(total.arrivals)) total.lag_is_steady = false;
    if (drained_at_ != never && total.pending == 0) outcome.drain_time = to_seconds(drained_at_ - bed_.loads_end());
    return outcome;
  }

  Testbed& bed_;
  spark::Application application_;
  const spark::Context& context_;
  audit::PipelinePlan plan_;
  int number_;
  std::vector<explain::TaskOutcome> tasks_;
  audit::Reading reading_;
  double cpu_peak_ = 0;
  bool down_as_loads_ended_ = false;
  bool was_held_up_ = false;
  explain::spark::Outage outage_;
  Instant drained_at_ = never;
  CpuMeter cpu_;
  Profiler profiler_;
};

}  // namespace

std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const SparkSpec& spark) {
  return std::make_unique<SparkPlayer>(bed, pipeline, spark);
}

}  // namespace mirrorlab::engine
