// Why records were lost, duplicated or reordered.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "experiment/kinds.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain {
namespace {

using settings::Acks;
using settings::MirrorPart;

// Each of these returns whether it found its cause of loss.

bool lost_to_retention(Subject& subject) {
  if (subject.mirror == nullptr) return false;
  const auto& topics = subject.outcome.audit.topics;
  const auto worst = std::ranges::max_element(topics, {}, &audit::Tally::lost);
  const Topic& topic = subject.source.cluster->topics[subject.mirror->routes[worst - topics.begin()].source];
  const auto& config = topic.config;
  const bool by_age = config.retention && worst->rpo_max > to_seconds(*config.retention);
  const bool by_size =
      config.retention_bytes && static_cast<double>(worst->lag_max) * (subject.record_size + 9) * subject.skew >
                                    static_cast<double>(*config.retention_bytes) * worst->partitions;
  if (!by_age && !by_size) return false;
  const auto limit = by_age ? Subject::quote(config.origins, "retention.ms", format_count(*config.retention / 1ms))
                            : Subject::quote(config.origins, "retention.bytes", format_count(*config.retention_bytes));
  subject.say(
      fmt::format("{} deleted them before they were read: {} was up to {} behind, and {}. The consumer skips the gap, "
                  "and no task fails. "
                  "Keep them for longer than the worst outage and its catch-up:",
                  subject.source.cluster->name, topic.name, format_seconds(worst->rpo_max), limit));
  if (!subject.outcome.keeps_up())
    subject.say("(That only postpones the loss while the mirror is too slow; see below.)");
  const auto where = fmt::format("topic {} on {}", topic.name, subject.source.cluster->name);
  if (by_age)
    subject.set_elsewhere(where,
                          fmt::format("retention.ms = {}",
                                      std::chrono::ceil<std::chrono::hours>(from_seconds(2 * worst->rpo_max)) / 1ms));
  const double backlog = static_cast<double>(worst->lag_max) * subject.record_size * subject.skew / worst->partitions;
  if (by_size) subject.set_elsewhere(where, fmt::format("retention.bytes = {}", round_up(2 * backlog)));
  return true;
}

bool lost_to_reset(Subject& subject) {
  if (subject.mirror == nullptr || subject.mirror->config.consumer.offset_reset != settings::OffsetReset::latest)
    return false;
  if (subject.event({"started_at_latest", "offset_out_of_range"}) == nullptr) return false;
  subject.say(fmt::format("With no valid committed offset a task skips all that is waiting, because {}:",
                          Subject::quote(subject.mirror->config.consumer.origins, "auto.offset.reset", "latest")));
  subject.set(MirrorPart::consumer, "auto.offset.reset", "earliest");
  return true;
}

bool lost_to_tolerance(Subject& subject) {
  if (subject.outcome.stats.records_skipped == 0) return false;
  if (const Count aborted = subject.outcome.stats.records_aborted; aborted > 0) {
    subject.say(fmt::format(
        "A task that was told to stop was cancelled after task.shutdown.graceful.timeout.ms ({}), which failed the {} "
        "still in its producer.",
        format_duration(subject.core.shutdown_timeout), counted(aborted, "record")));
  }
  subject.say(
      fmt::format("errors.tolerance=all dropped {} whose send had failed. They are lost once a commit has passed them. "
                  "To stop instead:",
                  counted(subject.outcome.stats.records_skipped, "record")));
  subject.set(MirrorPart::connector, "errors.tolerance", "none");
  return true;
}

bool lost_to_acks(Subject& subject) {
  const RunEvent* truncation = subject.event({"log_truncated"});
  if (subject.producer.acks == Acks::all || (subject.producer.acks == Acks::leader && truncation == nullptr))
    return false;
  if (subject.producer.acks == Acks::none) {
    subject.say(
        fmt::format("A record counts as sent once it is written to the socket, because {}. What a broker refused or "
                    "never got is not sent again:",
                    subject.quote_producer("acks", "0")));
  } else {
    subject.say(
        fmt::format("A leader acknowledged records that no follower had, because {}. At {:.1f} s a new leader took "
                    "over without them:",
                    subject.quote_producer("acks", "1"), truncation->at));
  }
  subject.set_producer("acks", "all");
  return true;
}

bool lost_to_election(Subject& subject) {
  const RunEvent* truncation = subject.event({"committed_records_truncated"});
  if (truncation == nullptr) return false;
  subject.say(
      fmt::format("At {:.1f} s an unclean election on {} made leader a replica that lacked committed records. No "
                  "client is told. To wait for a "
                  "replica that has them, at the price of being offline until it returns:",
                  truncation->at, truncation->where));
  subject.set_elsewhere("brokers and topics of " + truncation->where, "unclean.leader.election.enable = false");
  return true;
}

void shorten_commit_interval(Subject& subject) {
  const Duration interval = subject.core.commit_interval;
  if (subject.mirror == nullptr) {
    const char* spread =
        subject.outcome.audit.topics.size() > 1 ? " So one stuck topic makes the healthy ones repeat the most." : "";
    return subject.say(
        fmt::format("The bookmark is saved every {}, and never passes an unacknowledged record.{} Idempotence cannot "
                    "help: the new producers have new ids.",
                    format_duration(interval), spread));
  }
  const double rate = std::round(subject.total.offered / subject.record_size);
  // A task that was stopped has committed all but what was on its way.
  if (subject.event({"worker_crash", "out_of_memory"}) == nullptr &&
      static_cast<double>(subject.total.duplicated) < rate)
    return subject.say("Idempotence cannot help: a restarted producer has a new id.");
  const auto quoted =
      Subject::quote(subject.mirror->config.worker_origins, "offset.flush.interval.ms", format_count(interval / 1ms));
  const bool can_shorten = interval > 5s;
  subject.say(
      fmt::format("{}, so a crash of every task repeats up to {} x {} records/s = {} records. Idempotence cannot help: "
                  "a restarted producer has a new id.{}",
                  quoted, format_duration(interval), format_count(std::llround(rate)),
                  format_count(std::llround(rate * to_seconds(interval))), can_shorten ? " To repeat fewer:" : ""));
  if (can_shorten) subject.set(MirrorPart::worker, "offset.flush.interval.ms", "5000");
}

void turn_on_idempotence(Subject& subject) {
  subject.set_producer("enable.idempotence", "true");
  if (subject.producer.acks != Acks::all) subject.set_producer("acks", "all");
  if (subject.producer.connection.max_in_flight > 5) subject.set_producer("max.in.flight.requests.per.connection", "5");
}

bool has_upstream(const Subject& subject) {
  return subject.mirror != nullptr && std::ranges::any_of(subject.scenario.pipelines, [&](const Pipeline& other) {
           return target_cluster(other) == subject.mirror->from;
         });
}

}  // namespace

void explain_loss(Subject& subject) {
  if (subject.total.lost == 0) return;
  subject.say(fmt::format("{} of {} records will never arrive.", format_count(subject.total.lost),
                          format_count(subject.total.produced)));
  bool found = false;
  for (const auto cause : {lost_to_retention, lost_to_reset, lost_to_tolerance, lost_to_acks, lost_to_election})
    found = cause(subject) || found;
  if (!found)
    subject.say(
        "They are not on the target, and the source no longer offers them from where the pipeline would resume. See "
        "the events.");
}

void explain_duplicates(Subject& subject) {
  if (subject.total.duplicated == 0) return;
  const PipelineStats& stats = subject.outcome.stats;
  const bool by_retries = stats.batches_retried > 0 && !subject.producer.idempotent;
  // A clean stop commits first, so such a restart is to blame only if nothing else can be.
  const bool was_cut_off = subject.event({"worker_crash", "worker_lost", "coordinator_lost", "task_failed",
                                          "out_of_memory", "commit_failed", "commit_overdue"}) != nullptr;
  const bool by_restarts = stats.restarts > 0 && (was_cut_off || (!by_retries && !has_upstream(subject)));
  std::string text = fmt::format("The target holds {}.", counted(subject.total.duplicated, "extra record"));
  if (has_upstream(subject)) text += " Copies that another pipeline left on the source are mirrored too.";
  if (by_restarts)
    text +=
        fmt::format(" After {}, everything past the last commit was sent again.", counted(stats.restarts, "restart"));
  subject.say(text);
  if (by_restarts) shorten_commit_interval(subject);
  if (!by_retries) return;
  subject.say(
      fmt::format("The producer resent {} without idempotence. A batch that was written, but whose answer was lost or "
                  "was an error, is then written twice:",
                  counted(stats.batches_retried, "batch")));
  turn_on_idempotence(subject);
}

void explain_reordering(Subject& subject) {
  if (subject.total.reordered == 0) return;
  const auto& producer = subject.producer;
  const std::string text =
      fmt::format("{} arrived after later ones of their partition.", counted(subject.total.reordered, "record"));
  const bool can_overtake = producer.connection.max_in_flight > 1 || !producer.client.is_java();
  if (!producer.idempotent && can_overtake && subject.outcome.stats.batches_retried > 0) {
    const auto why = producer.client.is_java()
                         ? subject.quote_producer("max.in.flight.requests.per.connection",
                                                  format_count(producer.connection.max_in_flight))
                         : "librdkafka has the next request built already, even with one in flight";
    subject.say(fmt::format("{} Without idempotence a batch can succeed while an earlier one is being retried: {}.",
                            text, why));
    turn_on_idempotence(subject);
  } else if (subject.outcome.stats.restarts > 0) {
    subject.say(
        text +
        " Later batches got through after one had failed or been cut from the log, and the restart filled the gap.");
  } else {
    subject.say(text + " A later batch was written while an earlier one was still under way.");
  }
}

}  // namespace mirrorlab::explain
