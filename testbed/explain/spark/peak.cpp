// The worst spell of a job that is otherwise stable: what began it, and how long it took to drain.
#include <fmt/core.h>

#include <algorithm>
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

void advise_cap(Story& story, const BatchRecord& largest) {
  const SparkJob& job = story.job;
  const bool direct = job.receivers == 0;
  const double speed = std::max(static_cast<double>(largest.records) / to_seconds(largest.processing_time()),
                                story.pace.processing_time > 0 ? story.pace.records / story.pace.processing_time : 0);
  const double cap = 0.9 * speed / static_cast<double>(story.outcome.tasks.size());
  const char* const why = largest.rate_limit > 0 ? "The rate limit was above what the job can process."
                          : job.config.backpressure
                              ? "Back-pressure limits nothing until two batches with records have ended."
                              : "A batch takes all that is waiting.";
  // One cap holds for all, and must leave the busiest room to catch up.
  if (cap < 1.1 * busiest_arrivals(story)) return story.say(why);
  story.say(
      fmt::format("{} A cap keeps each batch within its interval and leaves the backlog in Kafka; only more slots and "
                  "tasks clear it sooner:",
                  why));
  story.set(direct ? "spark.streaming.kafka.maxRatePerPartition" : "spark.streaming.receiver.maxRate",
            std::to_string(std::max<Count>(1, static_cast<Count>(cap))));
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
  const double spare = story.interval() - pace.processing_time;
  const auto drained =
      spell.end() == batches.end() ? std::string("They were still queueing at the end.")
      : spare > 0 ? fmt::format("A usual batch wins back {}, and the batch of {} was the next to start on time.",
                                format_seconds(spare), at(*spell.end()))
                  : fmt::format("The batch of {} was the next to start on time.", at(*spell.end()));
  story.say(fmt::format("From {} batches queued, and total delay peaked at {}. The slowest, of {}, took {} for {}. {}",
                        at(spell.front()), format_duration(delay(*peak)), at(slowest), format_duration(took(slowest)),
                        counted(slowest.records, "record"), drained));
  const bool large = static_cast<double>(slowest.records) > 2 * story.total().arrivals * story.interval();
  large&& took(slowest) > Duration{} ? advise_cap(story, slowest) : name_other_cause(story, slowest, peak->ended);
}

}  // namespace mirrorlab::explain::spark
