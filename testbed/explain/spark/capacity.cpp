// Whether batches fit their interval, and what would make them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "settings/spark/quantities.hpp"
#include "testbed/audit/trend.hpp"
#include "testbed/explain/spark/story.hpp"

namespace mirrorlab::explain::spark {
namespace {

using settings::spark::Collector;
using settings::spark::spell_size;
using settings::spark::spell_time;

constexpr double notable_share = 0.15;
constexpr double notable_skew = 1.5;
constexpr double leeway = 1.02;  // So near to the aim is not worth one more task.
constexpr Duration shortest_block_interval = 50ms;

int rounded_up(double amount) { return static_cast<int>(std::clamp(std::ceil(amount - 1e-6), 1.0, 1e6)); }

// A batch of everything that arrives in one interval, scaled from those that ran.
struct FullBatch {
  explicit FullBatch(const Story& story)
      : scale(story.pace.records > 0 ? std::max(1.0, story.arrivals() * story.interval() / story.pace.records) : 1),
        driver(story.job.outputs * to_seconds(story.job.costs.job)),
        overhead(driver +
                 std::max(story.pace.tasks / std::max(story.task_slots(), 1), 1.0) * to_seconds(story.job.costs.task)),
        time(overhead + std::max(0.0, story.pace.processing_time - overhead) * scale) {}

  double scale;
  double driver;
  double overhead;  // What it takes with no records.
  double time;
};

void advise_fetching(Story& story) {
  const Cause cause = story.outcome.main_holdup().cause;
  const auto& consumer = story.job.consumer;
  const auto& cluster = story.scenario.clusters[std::get<SparkSpec>(story.pipeline.spec).from];
  const bool direct = story.job.receivers == 0;
  const auto waits = direct ? fmt::format("Tasks spend {} of their time waiting for records",
                                          percent(story.pace.fetch_time / story.pace.task_time))
                            : std::string("The receivers wait for Kafka");
  if (cause == Cause::socket_window) {
    story.say(waits + ", and each connection moves one socket window a round trip. Let the kernel size the buffers:");
    if (consumer.connection.receive_buffer) story.change("the consumer", "receive.buffer.bytes = -1");
    if (cluster.config.send_buffer) story.change("each broker of " + cluster.name, "socket.send.buffer.bytes = -1");
  } else if (cause == Cause::fetch_size) {
    story.say(fmt::format("{}: each fetch takes a round trip, and brings at most {} of a partition.", waits,
                          format_bytes(static_cast<double>(consumer.partition_fetch_bytes))));
    story.change("the consumer", fmt::format("max.partition.fetch.bytes = {}", 4 * consumer.partition_fetch_bytes));
  } else {
    story.say(fmt::format("{}, held up by the {}, while {} arrives. More cores would not help.", waits, name_of(cause),
                          format_rate(story.total().offered)));
  }
}

// Savings that need no more cores. Each is said only if it is a notable share.
void advise_savings(Story& story) {
  const SparkJob& job = story.job;
  const Pace& pace = story.pace;
  const bool java = job.receivers > 0 ? !job.config.kryo : !job.picks_kryo();
  if (const double share = pace.serialization_time / pace.task_time; java && share > notable_share) {
    const double saved = 1 - ratio(job.costs.kryo_serialize.count(), job.costs.java_serialize.count());
    story.say(fmt::format("Java serialization takes {} of the tasks' time, and Kryo would save {} of that:",
                          percent(share), percent(saved)));
    story.set("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
  }
  if (job.outputs > 1 && job.cache == SparkJob::Cache::none && !job.shuffles()) {
    story.say(
        fmt::format("Each of the {} output operations reads and computes the batch again. Cache it before the first:",
                    job.outputs));
    story.change("the pipeline", "cache: objects");
  }
  if (pace.waited_for_locality > 0.5) {
    story.say(
        fmt::format("Slots stood idle while tasks waited for the executor that has their data or their consumer: {}.",
                    story.quote("spark.locality.wait", spell_time(job.config.locality_wait))));
    story.set("spark.locality.wait", "0");
  }
  const double paused = to_seconds(story.outcome.stats.gc_time) / story.pipeline.workers;
  const double lasted = to_seconds(story.stats.batches.back().time);
  if (paused < notable_share * lasted) return;
  story.say(fmt::format(
      "Garbage collection stopped each executor for {} of the run, with up to {} live in a heap of {}.",
      percent(std::min(1.0, paused / lasted)), format_bytes(static_cast<double>(story.outcome.stats.memory_peak)),
      format_bytes(static_cast<double>(job.heap))));
  story.set("spark.executor.memory", spell_size(2 * job.heap / MiB * MiB));
  if (job.config.collector <= Collector::parallel) story.set("spark.executor.extraJavaOptions", "-XX:+UseG1GC");
}

// Returns the tasks that the slowest stage then has.
int advise_more_tasks(Story& story, double factor, bool after_shuffle) {
  const SparkJob& job = story.job;
  const int tasks = rounded_up((after_shuffle ? job.parallelism() : story.pace.input_tasks) * factor / leeway);
  if (after_shuffle) {
    story.set("spark.default.parallelism", std::to_string(tasks));
  } else if (job.receivers == 0) {
    story.change("the input", counted(tasks, "partition"));
  } else {
    const Duration interval =
        std::chrono::floor<std::chrono::milliseconds>(scaled(job.config.block_interval, 1 / factor));
    story.set("spark.streaming.blockInterval", spell_time(std::max(interval, shortest_block_interval)));
    if (interval < shortest_block_interval)
      story.change("the code", "repartition the stream, since blocks cannot be much smaller");
  }
  return tasks;
}

void explain_cap(Story& story) {
  const SparkJob& job = story.job;
  const bool direct = job.receivers == 0;
  const auto* const key = direct ? "spark.streaming.kafka.maxRatePerPartition" : "spark.streaming.receiver.maxRate";
  const double busiest = busiest_arrivals(story);
  const Count cap = direct ? job.config.max_rate_per_partition : job.config.receiver_max_rate;
  story.say(
      fmt::format("{}, but the busiest {} gets {} records/s. The rest stays in Kafka, where the lag grows by {} "
                  "records/s; Spark's own delays do not show it.",
                  story.quote(key, format_count(cap)), direct ? "partition" : "receiver", whole(busiest),
                  whole(std::max(story.pace.left_growth, 0.0))));
  story.set(key, std::to_string(std::llround(std::ceil(busiest / aimed_load))));
  const FullBatch full(story);
  if (full.time <= story.interval()) return;
  story.say(fmt::format("A batch of all that arrives would then take about {}, and one comes every {}.",
                        format_seconds(full.time), format_duration(job.batch_interval)));
  advise_capacity(story);
}

void explain_stability(Story& story) {
  const Pace& pace = story.pace;
  const double load = pace.processing_time / story.interval();
  const auto batch =
      fmt::format("a batch of {} records takes {} of its {} interval ({}), in {} on {}", whole(pace.records),
                  format_seconds(pace.processing_time), format_duration(story.job.batch_interval), percent(load),
                  counted(std::llround(pace.tasks), "task"), counted(story.task_slots(), "slot"));
  if (pace.rate_limit > 0 && pace.left > pace.records && pace.left_growth < 0) {
    return story.say(fmt::format("It is catching up: {}. The backlog in Kafka shrinks by {} records/s.", batch,
                                 whole(-pace.left_growth)));
  }
  if (load > 1.01 && story.job.config.concurrent_jobs > 1)
    return story.say(fmt::format("It is stable only because batches overlap: {}.", batch));
  if (load >= 0.99) return story.say(fmt::format("It has no headroom: {}. A delay never drains.", batch));
  story.say(
      fmt::format("It is stable: {}. Each second of delay takes {} to drain.", batch, format_seconds(1 / (1 - load))));
}

// Returns whether any slot was left for tasks.
bool explain_outage(Story& story) {
  const SparkJob& job = story.job;
  const Outage& outage = story.ending.outage;
  const int standing = job.slots() - outage.slots;
  const int left = std::max(0, standing - job.receivers);
  const auto down = fmt::format(
      "As the loads ended, {} of {} {} down, leaving {} for tasks{}.", outage.executors,
      counted(story.pipeline.workers, "executor"), outage.executors == 1 ? "was" : "were", counted(left, "slot"),
      job.receivers > 0 ? fmt::format(" ({} held by receivers)", std::min(job.receivers, standing)) : "");
  if (left > 0) {
    story.say(story.pace.during_outage ? down
                                       : down + " Too few batches ran on those to show whether they are enough.");
    return true;
  }
  story.say(down + " No batch with records can end until an executor is back. To outlast such a loss, have spares:");
  story.change("the pipeline", fmt::format("workers: {}", story.pipeline.workers + outage.executors));
  if (job.config.cores_max) {
    const int cores = job.config.executor_cores.value_or(story.pipeline.host.cores);
    story.set("spark.cores.max", std::to_string(cores * (story.pipeline.workers + outage.executors)));
  }
  return false;
}

void ask_for_longer_run(Story& story, std::string_view why) {
  story.say(why);
  explain_oversized(story);
}

}  // namespace

void advise_slots(Story& story, int task_slots) {
  const SparkJob& job = story.job;
  const int slots = task_slots + job.receivers;
  if (task_slots <= story.task_slots()) return;
  const int down = story.outage().executors;
  const int workers = story.pipeline.workers;
  const int cores_each = job.config.executor_cores.value_or(story.pipeline.host.cores);
  // A receiver's blocks are on two executors, so a further one would mostly wait for locality.
  const bool grow_each = job.receivers > 0 || cores_each < job.config.task_cpus;
  const int cores =
      grow_each ? std::max(cores_each, rounded_up(ratio(slots, workers)) * job.config.task_cpus) : cores_each;
  const int executors = std::max(workers, down + rounded_up(ratio(slots, cores / job.config.task_cpus)));
  if (cores > story.pipeline.host.cores) story.change("each executor's host", counted(cores, "core"));
  if (job.config.executor_cores && cores > cores_each) story.set("spark.executor.cores", std::to_string(cores));
  if (executors > workers) story.change("the pipeline", fmt::format("workers: {}", executors));
  if (job.config.cores_max) story.set("spark.cores.max", std::to_string(cores * executors));
}

void advise_capacity(Story& story) {
  const SparkJob& job = story.job;
  const Pace& pace = story.pace;
  story.advised_capacity = true;
  if (pace.fetch_time > pace.task_time / 2) return advise_fetching(story);
  if (pace.task_time > 0) advise_savings(story);

  const FullBatch full(story);
  const double load_of_records = (full.time - full.overhead) / story.interval();
  if (full.overhead > aimed_load * story.interval() / 2 && load_of_records < aimed_load - 0.1) {
    const auto interval = std::chrono::ceil<std::chrono::duration<std::int64_t, std::deci>>(
        from_seconds(full.overhead / (aimed_load - load_of_records)));
    story.say(fmt::format(
        "Starting its jobs and tasks takes {}, whatever a batch holds. A longer interval pays that less often:",
        format_seconds(full.overhead)));
    return story.change("the pipeline", "batch_interval: " + format_duration(interval));
  }

  // With a slot for every task, a batch takes as long as the slowest task of each stage in turn.
  const bool repeats = job.cache == SparkJob::Cache::none;
  const double after_shuffle = job.shuffles() ? (pace.task_time - pace.input_time) / job.parallelism() : 0;
  const double before = job.shuffles() ? pace.input_time / std::max(pace.input_tasks, 1.0)
                                       : pace.longest_task * (repeats ? job.outputs : 1);
  const bool late_stage = after_shuffle > before;
  const double chain = std::max(pace.longest_task, before + after_shuffle) * full.scale;
  const double budget = std::max(aimed_load * story.interval() - full.driver, story.interval() / 10);
  const double tasks = late_stage ? job.parallelism() : pace.input_tasks;
  if (chain <= leeway * budget) {
    const int waves = static_cast<int>(std::min(leeway * budget / std::max(chain, 1e-9), tasks));
    const int slots = rounded_up(tasks / std::max(waves, 1));
    if (slots <= story.task_slots()) {
      return story.say(fmt::format(
          "Its {} tasks of up to {} would fit the interval on the {} that it has, so the time goes "
          "between tasks or into later stages and outputs.",
          whole(tasks), format_seconds(pace.longest_task * full.scale), counted(story.task_slots(), "slot")));
    }
    story.say(fmt::format("{} tasks of up to {} run in {} on {}. To use {} of the interval takes {}:", whole(tasks),
                          format_seconds(pace.longest_task * full.scale),
                          counted(rounded_up(tasks / story.task_slots()), "wave"), counted(story.task_slots(), "slot"),
                          percent(aimed_load), counted(slots, "slot")));
    return advise_slots(story, slots);
  }
  const double busiest = busiest_arrivals(story);
  const double mean = story.arrivals() / story.total().partitions;
  if (job.receivers == 0 && !late_stage && busiest > notable_skew * mean) {
    return story.say(
        fmt::format("The busiest partition gets {} records/s, against a mean of {}, and is one task of {}. Neither "
                    "cores nor a longer interval help: spread its keys, or repartition before the costly step.",
                    whole(busiest), whole(mean), format_seconds(pace.longest_task * full.scale)));
  }
  story.say(
      fmt::format("Even with a slot for every task, a batch of {} would take {}, and a longer interval only makes them "
                  "larger. To use {} of the interval takes more tasks, and a slot for each:",
                  counted(std::llround(tasks), "task"), format_seconds(full.driver + chain), percent(aimed_load)));
  const double rest = job.shuffles() ? std::min(before, after_shuffle) * full.scale : 0;
  const double factor = rest < budget / 2 ? (chain - rest) / (budget - rest) : chain / budget;
  int slots = advise_more_tasks(story, factor, late_stage);
  if (rest >= budget / 2) slots = std::max(slots, advise_more_tasks(story, factor, !late_stage));
  advise_slots(story, slots);
}

void explain_pace(Story& story) {
  const SparkJob& job = story.job;
  const Pace& pace = story.pace;
  if (job.slots() <= job.receivers) {
    story.say(
        fmt::format("Each receiver holds a slot for good, and the job has {} for {}. None is left for a task, so no "
                    "batch with records ever ends. Read by direct stream (receivers: 0), or add cores:",
                    counted(job.receivers, "receiver"), counted(job.slots(), "slot")));
    return advise_slots(story, job.receivers);
  }
  if (std::ranges::any_of(story.outcome.tasks, &TaskOutcome::failed)) return;
  if (story.ending.outage.executors > 0 && !explain_outage(story)) return;
  if (story.stepped_late() && pace.records > 0) {
    story.say(fmt::format(
        "From {} the loads bring {} records/s{}.", format_seconds(to_seconds(story.ending.step->at)),
        whole(story.arrivals()),
        pace.after_step ? "" : ". Too few batches ended at that rate, so these means include earlier ones"));
  }
  if (story.outcome.keeps_up() && pace.batches > 0) return explain_stability(story);
  const bool on_time = pace.stable && pace.left_growth <= audit::LagTrend::tolerated_share * story.arrivals();
  if (story.stepped_late() && pace.after_step && on_time) {
    story.say(story.arrivals() < story.total().arrivals
                  ? "It did not keep up with the higher rate before that; end the loads there to see what that takes."
                  : "A higher rate has more records waiting for each tick, and `keeps_up` counts that rise as growth.");
    return explain_stability(story);
  }
  const Cause cause = story.outcome.bottleneck();
  if (cause == Cause::failure && !pace.during_outage) {
    return ask_for_longer_run(
        story,
        "A fault put it behind, and it had not settled by the last quarter of the loads. Lengthen `duration` to see "
        "whether it does.");
  }
  if (pace.records == 0) {
    return ask_for_longer_run(
        story,
        "No batch with records ended, so the run does not show how long one takes. Lengthen `duration` or `drain`.");
  }
  if (pace.stable && pace.capped > 0.5) return explain_cap(story);
  if (pace.stable && job.receivers > 0 && !job.config.backpressure && pace.left > pace.records / 10) {
    if (cause != Cause::task_thread) return advise_fetching(story);
    story.say(fmt::format("Each receiver is one thread, and {} take in {} of the {} records/s that arrive.",
                          counted(job.receivers, "receiver"), whole(pace.records / story.interval()),
                          whole(story.arrivals())));
    return story.change("the pipeline", "receivers: 0");
  }
  if (pace.stable && job.config.backpressure && pace.left > 0) {
    story.say(
        fmt::format("Back-pressure keeps the batches on time by admitting {} of the {} records/s that arrive. The rest "
                    "stays in Kafka; Spark's own delays do not show it.",
                    whole(pace.records / story.interval()), whole(story.arrivals())));
  } else if (pace.delay_growth > 0 && pace.processing_time > story.interval()) {
    story.say(fmt::format(
        "It is not stable. A batch of {} records takes {} and one comes every {}, so each is {} later than the one "
        "before.",
        whole(pace.records),
        format_seconds(pace.processing_time) +
            (job.config.concurrent_jobs > 1 ? fmt::format(", with {} jobs at once,", job.config.concurrent_jobs) : ""),
        format_duration(job.batch_interval), format_seconds(pace.delay_growth * story.interval())));
  } else {
    return ask_for_longer_run(
        story,
        fmt::format("Its lag grew near the end of the loads, although a batch takes {} of its {} interval. Lengthen "
                    "`duration` to see whether that lasts.",
                    format_seconds(pace.processing_time), format_duration(job.batch_interval)));
  }
  advise_capacity(story);
}

}  // namespace mirrorlab::explain::spark
