#include "testbed/explain/spark/story.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "settings/spark/quantities.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain::spark {
namespace {

using settings::spark::spell_size;

void explain_duplicates(Story& story) {
  if (story.total().duplicated == 0) return;
  story.say(
      fmt::format("{} reached the output twice: a task that is cut short, or whose batch is restored, runs again from "
                  "its first record. Spark has no setting against this; the output must tolerate repeats.",
                  counted(story.total().duplicated, "record")));
}

void explain_reordering(Story& story) {
  if (story.total().reordered == 0 || story.job.config.concurrent_jobs == 1) return;
  const SparkJob& job = story.job;
  // Outputs that now run side by side would run in turn.
  const int turns = job.cache == SparkJob::Cache::none && !job.shuffles() ? job.outputs : 1;
  const double alone = std::max(story.pace.processing_time, turns * story.pace.longest_task);
  story.say(
      fmt::format("{} overtaken by later batches, since {}. To keep batches in order:",
                  counted(story.total().reordered, "record") + (story.total().reordered == 1 ? " was" : " were"),
                  story.quote("spark.streaming.concurrentJobs", std::to_string(story.job.config.concurrent_jobs))));
  story.set("spark.streaming.concurrentJobs", "1");
  if (alone <= story.interval()) return;
  story.say(fmt::format(
      "But one job at a time will not keep up: a batch takes {} of its {} interval. Make the changes {} too.",
      format_seconds(alone), format_duration(job.batch_interval), story.advised_capacity ? "above" : "below"));
  if (!story.advised_capacity) advise_capacity(story);
}

void advise_restart(Story& story) {
  if (story.job.restart_after) return;
  story.say("Nothing restarts it. If your driver is supervised and has a checkpoint, say so:");
  story.change("the pipeline", "restart_after: 30 s");
}

}  // namespace

double busiest_arrivals(const Story& story) {
  if (story.stepped_late()) return story.ending.step->busiest;
  return std::ranges::max(story.outcome.audit.tasks, {}, &audit::Tally::arrivals).arrivals;
}

std::string whole(double count) { return format_count(std::llround(count)); }
std::string Story::quote(std::string_view key, std::string_view value) const {
  return Subject::quote(job.config.origins, key, value);
}

void explain_failure(Story& story) {
  const auto& failure = story.outcome.stats.first_failure;
  if (!failure) return;
  const auto& config = story.job.config;
  story.say(fmt::format("The application failed at {}{}: {}.", format_seconds(to_seconds(failure->at)),
                        story.outcome.stats.failures > 1
                            ? fmt::format(", and {} in all", counted(story.outcome.stats.failures, "time"))
                            : "",
                        failure->error));
  switch (story.stats.first_failure) {
    case SparkFailure::none: break;
    case SparkFailure::block_lost:
      story.say(
          "A receiver's block lives only on its own executor and one other, and no copy was left. A log keeps it:");
      story.set("spark.streaming.receiver.writeAheadLog.enable", "true");
      break;
    case SparkFailure::block_expired:
      story.say(
          fmt::format("{}, and that removes blocks by age even while their batch is in the queue. Remove the line: "
                      "spark.streaming.unpersist frees each block once it has been used.",
                      story.quote("spark.cleaner.ttl", std::to_string(config.cleaner_ttl.value_or(0s) / 1s))));
      break;
    case SparkFailure::offsets_gone:
      story.say(
          "A batch holds only offsets, and Kafka no longer had those records when its turn came. A restart from the "
          "checkpoint asks for the same offsets and fails again. Keep the delay below the topic's retention.");
      return;
    case SparkFailure::kafka_silent:
      story.say(fmt::format(
          "The driver waits {} for a batch's offsets, and a task {} for records, {}. To outlast a longer outage:",
          format_duration(story.job.offsets_timeout), format_duration(config.poll_timeout),
          counted(config.task_failures, "time")));
      story.change("the consumer", fmt::format("default.api.timeout.ms = {}",
                                               std::max<Duration>(5 * story.job.offsets_timeout, 5min) / 1ms));
      break;
    case SparkFailure::executors_lost:
      story.say(story.quote("spark.task.maxFailures", std::to_string(config.task_failures)) +
                ", and each crash of a task's executor counts.");
      story.set("spark.task.maxFailures", std::to_string(std::max(8, 2 * config.task_failures)));
      break;
  }
  advise_restart(story);
}

void explain_loss(Story& story) {
  const Count lost = story.total().lost;
  if (lost == 0) return;
  const SparkFailure failure = story.stats.first_failure;
  const bool unlogged = story.job.receivers > 0 && !story.job.config.write_ahead_log;
  const bool in_blocks = (unlogged && story.stats.executors_lost > 0) || story.stats.records_in_lost_blocks > 0 ||
                         failure == SparkFailure::block_lost || failure == SparkFailure::block_expired;
  if (!in_blocks) {
    story.say(
        fmt::format("{} will never be processed: Kafka deleted or truncated them before Spark read them. The oldest "
                    "waiting record reached an age of {}.",
                    counted(lost, "record"), format_seconds(story.total().rpo_max)));
    return;
  }
  story.say(
      fmt::format("{} will never be processed. A receiver had taken them from Kafka, and their blocks were gone before "
                  "a task read them. A direct stream (receivers: 0) would read them again.",
                  counted(lost, "record")));
  if (failure != SparkFailure::block_lost && failure != SparkFailure::block_expired)
    story.set("spark.streaming.receiver.writeAheadLog.enable", "true");
}

void explain_memory(Story& story) {
  const SparkJob& job = story.job;
  const SparkStats& stats = story.stats;
  const Bytes room = job.config.storage_memory(job.heap);
  if (!job.config.unpersist && stats.storage_peak > 0) {
    story.say(fmt::format("Old batches are kept, since {}: stored blocks reached {} of an executor's {}.",
                          story.quote("spark.streaming.unpersist", "false"),
                          format_bytes(static_cast<double>(stats.storage_peak)),
                          format_bytes(static_cast<double>(room))));
    story.set("spark.streaming.unpersist", "true");
  } else if (stats.spilled > 0) {
    story.say(fmt::format("Received blocks filled an executor's {} of storage memory, and {} went to disk.",
                          format_bytes(static_cast<double>(room)), format_bytes(static_cast<double>(stats.spilled))));
  }
  if (stats.recomputed == 0 || stats.executors_lost > 0) return;
  story.say(fmt::format("{} did not fit the {} of storage memory, and had to be computed again.",
                        counted(stats.recomputed, "cached partition"), format_bytes(static_cast<double>(room))));
  story.set("spark.executor.memory", spell_size(2 * job.heap / MiB * MiB));
}

std::string tell(Story story) {
  if (story.total().produced == 0) return "No record reached its source, so this run says nothing about it.\n";
  for (const auto part : {explain_loss, explain_failure, explain_pace, explain_peak, explain_memory, explain_reordering,
                          explain_duplicates})
    part(story);
  return story.text;
}

}  // namespace mirrorlab::explain::spark
