// The worst spell of a job that is otherwise stable: what began it, and how long it took to drain.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/format.hpp"
#include "settings/spark/quantities.hpp"
#include "testbed/explain/spark/story.hpp"

namespace mirrorlab::explain::spark {
namespace {

using Batches = std::deque<BatchRecord>;

// From a batch that started at once, to the last of those that queued behind it.
std::ranges::subrange<Batches::const_iterator> spell_around(const Batches& batches,
                                                            const Batches::const_iterator& peak) {
  const auto waited = [](const BatchRecord& batch) {
    return batch.started == never || batch.started > batch.submitted;
  };
  auto first = peak;
  while (first != batches.begin() && waited(*first)) --first;
  return {first, std::find_if_not(peak + 1, batches.end(), waited)};
}

bool is_oversized(const Story& story, const BatchRecord& batch) {
  return static_cast<double>(batch.records) > 2 * std::max(story.arrivals(), story.total().arrivals) * story.interval();
}

const char* why_so_large(const SparkJob& job, const BatchRecord& batch) {
  if (batch.rate_limit > 0) return "The rate limit was above what the job can process.";
  return job.config.backpressure ? "Back-pressure limits nothing until two batches with records have ended."
                                 : "A batch takes all that is waiting.";
}

const char* cap_key(const SparkJob& job) {
  return job.receivers == 0 ? "spark.streaming.kafka.maxRatePerPartition" : "spark.streaming.receiver.maxRate";
}

// `next` is the first batch after the spell.
std::string how_it_drained(const Story& story, const Batches::const_iterator& next) {
  const Batches& batches = story.stats.batches;
  if (next == batches.end() && story.total().pending > 0) return "They were still queueing at the end.";
  if (next == batches.end() || next->time > Instant{story.scenario.duration} + story.job.batch_interval)
    return "The queue cleared only after the loads had ended.";
  const auto at = format_seconds(to_seconds(next->time));
  const double spare = story.interval() - story.pace.processing_time;
  if (spare <= 0) return fmt::format("The batch of {} was the next to start on time.", at);
  return fmt::format("A usual batch wins back {}, and the batch of {} was the next to start on time.",
                     format_seconds(spare), at);
}

void advise_cap(Story& story, const BatchRecord& largest) {
  const SparkJob& job = story.job;
  const double speed = std::max(static_cast<double>(largest.records) / to_seconds(largest.processing_time()),
                                story.pace.processing_time > 0 ? story.pace.records / story.pace.processing_time : 0);
  const double cap = 0.9 * speed / static_cast<double>(story.outcome.tasks.size());
  const char* const why = why_so_large(job, largest);
  // One cap holds for all, and must leave the busiest room to catch up.
  if (cap < 1.1 * busiest_arrivals(story)) return story.say(why);
  story.say(
      fmt::format("{} A cap keeps each batch within its interval and leaves the backlog in Kafka; only more slots and "
                  "tasks clear it sooner:",
                  why));
  story.set(cap_key(job), std::to_string(std::max<Count>(1, static_cast<Count>(cap))));
}

void name_other_cause(Story& story, const BatchRecord& slowest, Instant until) {
  const auto& config = story.job.config;
  const auto froze = [&](const Fault& fault) {
    return fault.kind == FaultKind::worker_freeze && fault.at <= until &&
           &story.scenario.pipelines[fault.pipeline.value_or(0)] == &story.pipeline;
  };
  if (slowest.fetch_time > slowest.task_time / 2) {
    story.say("Its tasks spent most of that time waiting for their records.");
  } else if (std::ranges::any_of(story.scenario.faults, froze)) {
    story.say(fmt::format("The driver goes on waiting for a frozen executor's tasks: {}, and that is checked every {}.",
                          story.quote("spark.network.timeout", settings::spark::spell_time(config.network_timeout)),
                          format_duration(config.timeout_check)));
  } else if (story.stats.executors_lost > 0) {
    story.say("While an executor is down its slots are gone, and the others run its tasks in more waves.");
  }
}

}  // namespace

void explain_oversized(Story& story) {
  const SparkJob& job = story.job;
  const auto batch = std::ranges::find_if(story.stats.batches, [](const BatchRecord& one) {
    return one.records > 0 && one.started != never && !one.is_complete();
  });
  if (batch == story.stats.batches.end() || !is_oversized(story, *batch)) return;
  // Back-pressure takes over from its initial rate, whereas a cap holds for good.
  const bool direct = job.receivers == 0;
  const bool initial =
      job.config.backpressure && story.pace.records == 0 && job.config.version >= (direct ? Version{2, 4} : Version{2});
  const char* const key = initial ? "spark.streaming.backpressure.initialRate" : cap_key(job);
  const double arrivals = initial && direct ? story.arrivals() : busiest_arrivals(story);
  const auto unfinished =
      fmt::format("The batch of {} holds {}, where an interval brings {}, and was still running. {}",
                  format_seconds(to_seconds(batch->time)), counted(batch->records, "record"),
                  whole(story.arrivals() * story.interval()), why_so_large(job, *batch));
  if (arrivals == 0) return story.say(fmt::format("{} To bound it, set {}.", unfinished, key));
  story.say(unfinished + " A limit a little above what arrives keeps batches small, and leaves the backlog in Kafka:");
  story.set(key, std::to_string(std::llround(std::ceil(arrivals / aimed_load))));
}

void explain_peak(Story& story) {
  const Batches& batches = story.stats.batches;
  const Pace& pace = story.pace;
  const auto delay = [](const BatchRecord& batch) { return batch.is_complete() ? batch.total_delay() : Duration{}; };
  const auto took = [](const BatchRecord& batch) { return batch.is_complete() ? batch.processing_time() : Duration{}; };
  const auto peak = std::ranges::max_element(batches, {}, delay);
  if (peak == batches.end() || !pace.stable) return;
  if (to_seconds(delay(*peak)) < 2 * std::max(story.interval(), pace.processing_time)) return;

  const auto spell = spell_around(batches, peak);
  const BatchRecord& slowest = *std::ranges::max_element(spell, {}, took);
  const auto at = [](const BatchRecord& batch) { return format_seconds(to_seconds(batch.time)); };
  story.say(fmt::format("From {} batches queued, and total delay peaked at {}. The slowest, of {}, took {} for {}. {}",
                        at(spell.front()), format_duration(delay(*peak)), at(slowest), format_duration(took(slowest)),
                        counted(slowest.records, "record"), how_it_drained(story, spell.end())));
  if (is_oversized(story, slowest) && took(slowest) > Duration{}) return advise_cap(story, slowest);
  name_other_cause(story, slowest, peak->ended);
}

}  // namespace mirrorlab::explain::spark
