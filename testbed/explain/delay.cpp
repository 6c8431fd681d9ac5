// Why records waited, at the worst moment of a run.
#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "experiment/oversleeping.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain {
namespace {

using settings::MirrorPart;

// The life of the record that waited the longest.
struct Wait {
  double from;
  double to;
};

const Cluster& cluster_of(const Subject& subject, const RunEvent& event) {
  const bool on_target = event.where.substr(0, event.where.find('/')) == subject.target.cluster->name;
  return *(on_target || subject.source.cluster == nullptr ? subject.target.cluster : subject.source.cluster);
}

void lost_coordinator(Subject& subject, const Wait& wait) {
  const RunEvent* lost = subject.event({"coordinator_lost"}, wait.from, wait.to);
  if (lost == nullptr || subject.mirror == nullptr) return;
  const auto& config = subject.mirror->config;
  const auto names = [&](std::string_view key) { return lost->message.find(key) != std::string::npos; };
  std::string why = "It had gone, and no other broker could take its place.";
  if (names("session.timeout.ms")) {
    why = fmt::format(
        "It had been silent for a whole session: {}. A longer session rides out a longer silence, up to the worker's "
        "request.timeout.ms, but a crashed worker is then noticed as much later.",
        Subject::quote(config.worker_origins, "session.timeout.ms", format_count(config.group.session_timeout / 1ms)));
  } else if (names("request.timeout.ms")) {
    why =
        "A heartbeat had gone unanswered for the worker's own request.timeout.ms (40 s unless set), which would have "
        "to be as long as its session.";
  }
  subject.say(
      fmt::format("{} stopped its tasks at {:.1f} s, because it could not reach its group coordinator on {}. {}",
                  lost->where, lost->at, subject.target.cluster->name, why));
}

void rebalance_delay(Subject& subject, const Wait& wait) {
  if (subject.mirror == nullptr) return;
  const auto& config = subject.mirror->config;
  const std::string setting = Subject::quote(config.worker_origins, "scheduled.rebalance.max.delay.ms",
                                             format_count(config.group.rebalance_delay / 1ms));
  const RunEvent* delayed = subject.event({"rebalance_delayed"}, wait.from, wait.to);
  // The wait ends early if the tasks turn out to be running, or the group gets another leader.
  if (delayed != nullptr &&
      (wait.to - delayed->at >= to_seconds(config.group.rebalance_delay) || subject.total.pending > 0)) {
    subject.say(fmt::format(
        "A departed worker's tasks then stay unassigned, even if it returns: {}. To hand them over at once:", setting));
  } else if (subject.pipeline.workers > 1 && subject.event({"group_leader_changed"}, wait.from, wait.to) != nullptr) {
    subject.say(
        fmt::format("This was the lucky case: the group got a new leader, which dealt out the lost tasks at once. "
                    "Worker 1 leads at "
                    "first. Had the leader stayed, they would have waited: {}. To hand them over at once either way:",
                    setting));
  } else {
    return;
  }
  subject.set(MirrorPart::worker, "scheduled.rebalance.max.delay.ms", "0");
}

void lost_worker(Subject& subject, const Wait& wait) {
  if (subject.mirror == nullptr) return;
  const auto& config = subject.mirror->config;
  if (!subject.producer.client.is_java() && subject.pipeline.workers > 1 &&
      subject.event({"worker_crash", "worker_stop", "worker_freeze"}, wait.from, wait.to) != nullptr) {
    return subject.say(
        "A mirror on librdkafka is `mirrorlab replicate`, whose workers form no group: a worker's tasks wait until it "
        "is back.");
  }
  if (const RunEvent* lost = subject.event({"worker_lost"}, wait.from, wait.to)) {
    subject.say(fmt::format(
        "The group noticed the loss of {} at {:.1f} s: {}.", lost->where, lost->at,
        Subject::quote(config.worker_origins, "session.timeout.ms", format_count(config.group.session_timeout / 1ms))));
  }
}

void fenced_broker(Subject& subject, const Wait& wait) {
  const RunEvent* fenced = subject.event({"broker_fenced"}, wait.from, wait.to);
  if (fenced == nullptr) return;
  const auto& config = cluster_of(subject, *fenced).config;
  const char* key = config.zookeeper ? "zookeeper.session.timeout.ms" : "broker.session.timeout.ms";
  subject.say(fmt::format(
      "The controller fenced {} at {:.1f} s: {}, counted from the last heartbeat (one every {}). Until then the "
      "partitions that it led "
      "had no leader that answered, and those that it followed could commit nothing. A lower value fails over sooner, "
      "but fences "
      "healthy brokers in a long pause.",
      fenced->where, fenced->at, Subject::quote(config.origins, key, format_count(config.session_timeout / 1ms)),
      format_duration(config.heartbeat_interval)));
}

void silent_broker(Subject& subject, const Wait& wait) {
  const RunEvent* silence = subject.event({"broker_freeze", "broker_isolate"}, wait.from, wait.to);
  if (silence == nullptr) return;
  const bool on_target = &cluster_of(subject, *silence) == subject.target.cluster;
  const Duration timeout = on_target ? subject.producer.connection.request_timeout
                                     : subject.mirror->config.consumer.connection.request_timeout;
  const Duration failover = cluster_of(subject, *silence).config.session_timeout;
  if (wait.to - silence->at < to_seconds(std::min(timeout, 3 * failover)) || timeout <= 10s) return;
  const auto key = subject.name_of({"request.timeout.ms", "socket.timeout.ms"});
  const auto& origins = on_target ? subject.producer.origins : subject.mirror->config.consumer.origins;
  subject.say(
      fmt::format("A silent broker resets nothing, so the client learns of a new leader only when its request times "
                  "out: {}. To learn sooner:",
                  Subject::quote(origins, key, format_count(timeout / 1ms))));
  subject.set(on_target ? MirrorPart::producer : MirrorPart::consumer, key, "10000");
}

void sleeping_producer(Subject& subject, const Wait& wait) {
  const RunEvent* woke = subject.event({oversleeping_event}, wait.from, wait.to);
  if (woke == nullptr) return;
  subject.say(fmt::format(
      "{}, until {:.1f} s. A Java producer looks for timeouts only when it wakes, and sleeps for up to "
      "request.timeout.ms once the load ends, its buffer is full, or records only trickle into an open batch.",
      woke->message, woke->at));
}

void slow_follower(Subject& subject, const Wait& wait) {
  const RunEvent* shrink = subject.event({"isr_shrink"}, wait.from, wait.to);
  if (shrink == nullptr) return;
  const auto& config = cluster_of(subject, *shrink).config;
  subject.say(fmt::format(
      "A follower on {} fell behind before the controller had fenced it, and nothing commits without the whole ISR. It "
      "was removed "
      "at {:.1f} s, "
      "which takes 1 to 1.5 times the limit: {}.",
      shrink->where, shrink->at,
      Subject::quote(config.origins, "replica.lag.time.max.ms", format_count(config.replica_lag_time_max / 1ms))));
}

void unavailable_partitions(Subject& subject, const Wait& wait) {
  if (const RunEvent* offline = subject.event({"partition_offline"}, wait.from, wait.to)) {
    const bool remote_topics = subject.mirror != nullptr && &cluster_of(subject, *offline) == subject.target.cluster;
    const int replicas = remote_topics ? subject.mirror->config.replication_factor : 0;
    subject.say(fmt::format(
        "From {:.1f} s some partitions on {} had no leader at all, since none of their in-sync replicas was up.",
        offline->at, offline->where));
    if (remote_topics && replicas < 3 && subject.target.cluster->brokers >= 3)
      subject.set(MirrorPart::connector, "replication.factor", "3");
  }
  const RunEvent* refusal = subject.event({"produce_retried"}, wait.from, wait.to, "NotEnoughReplicas");
  if (refusal == nullptr) return;
  const auto& topic = subject.target_topic();
  std::string text =
      fmt::format("{} refused writes while too few replicas were in sync: {}.", subject.target.cluster->name,
                  Subject::quote(topic.origins, "min.insync.replicas", std::to_string(topic.min_insync_replicas)));
  const int replicas = subject.mirror != nullptr ? subject.mirror->config.replication_factor : 0;
  const bool can_add = topic.min_insync_replicas < subject.target.cluster->brokers;
  if (replicas <= 0 || replicas > topic.min_insync_replicas || !can_add) return subject.say(text);
  subject.say(fmt::format(
      "{} The mirror's topics have no replica to spare, since {}. This helps only topics that it has yet to create:",
      text, Subject::quote(subject.mirror->config.connector_origins, "replication.factor", std::to_string(replicas))));
  subject.set(MirrorPart::connector, "replication.factor", std::to_string(topic.min_insync_replicas + 1));
}

void cut_link(Subject& subject, const Wait& wait) {
  const RunEvent* cut = subject.event({"link_cut"}, wait.from, wait.to);
  const RunEvent* back = cut != nullptr ? subject.event({"fault_ended"}, cut->at, wait.to, "link_cut") : nullptr;
  if (back == nullptr || !subject.outcome.audit.recovery_time ||
      subject.event({"send_failed", "task_failed", "out_of_memory", "coordinator_lost"}, wait.from, wait.to) != nullptr)
    return;
  subject.say(fmt::format(
      "{} was silent for {}. The other {} went on retransmission and reconnect back-offs, and on catching up.",
      cut->where, format_seconds(back->at - cut->at), format_seconds(wait.to - back->at)));
}

void dropped_connections(Subject& subject, const Wait& wait) {
  // These time requests out on busy connections too.
  if (subject.event({"link_cut", "broker_freeze", "broker_isolate"}, wait.from, wait.to) != nullptr) return;
  for (const Path* path : {&subject.source, &subject.target}) {
    if (path->link == nullptr || !path->link->idle_timeout ||
        subject.event({"connection_lost"}, 0, wait.to, "request timeout") == nullptr)
      continue;
    const auto& connection =
        path == &subject.target ? subject.producer.connection : subject.mirror->config.consumer.connection;
    if (connection.max_idle <= *path->link->idle_timeout) continue;
    subject.say(
        fmt::format("{} silently drops a connection that is idle for {}, and the next request on it waits out its "
                    "timeout. Close idle connections first:",
                    path->link->name, format_duration(*path->link->idle_timeout)));
    subject.set(path == &subject.target ? MirrorPart::producer : MirrorPart::consumer, "connections.max.idle.ms",
                std::to_string(*path->link->idle_timeout * 3 / 4 / 1ms));
  }
}

void split_batches(Subject& subject, const Wait& /*wait*/) {
  const Bytes limit = subject.target_topic().max_message_bytes;
  if (subject.event({"batch_split"}) == nullptr || subject.producer.batch_size <= limit) return;
  subject.say(fmt::format(
      "The target refuses batches above {} bytes, and the producer splits them by its own size, so it rebuilds the "
      "same batch for ever: {}.",
      format_count(limit), subject.quote_producer("batch.size", format_count(subject.producer.batch_size))));
  subject.set_producer("batch.size", std::to_string(limit / 2));
}

void no_offset(Subject& subject, const Wait& /*wait*/) {
  if (subject.event({"no_offset"}) == nullptr) return;
  subject.say("With auto.offset.reset=none, a task that has no valid offset shows RUNNING and copies nothing:");
  subject.set(MirrorPart::consumer, "auto.offset.reset", "earliest");
}

void overdue_commits(Subject& subject) {
  const RunEvent* overdue = subject.event({"commit_overdue"});
  if (overdue == nullptr) return;
  subject.say(fmt::format(
      "At {:.1f} s a commit's write had outlasted offset.flush.timeout.ms. Connect usually waits on without an error, "
      "and meanwhile commits for no task of that worker, so a crash could repeat more than one interval.",
      overdue->at));
}

void failed_commits(Subject& subject) {
  const Count failures = subject.outcome.stats.commit_failures;
  if (failures == 0 || subject.mirror == nullptr) return;
  const bool waits_for_all = subject.core.commit_style == core::CommitStyle::all_or_nothing;
  subject.say(fmt::format("{} failed, so a crash would have repeated more than one interval: {}. {}",
                          counted(failures, "offset commit"),
                          Subject::quote(subject.mirror->config.worker_origins, "offset.flush.timeout.ms",
                                         format_count(subject.core.commit_timeout / 1ms)),
                          waits_for_all ? "Up to Kafka 3.0.0 a commit waits for every record sent, so a task with a "
                                          "full buffer may never commit. Upgrade, or lower buffer.memory."
                                        : "A commit is a write to the target, and shares its outages."));
}

}  // namespace

void explain_delay(Subject& subject) {
  const audit::Tally& total = subject.total;
  // A load that was written a moment before a fault is its first victim.
  const Wait wait{total.rpo_max_at - total.rpo_max - 1, total.rpo_max_at};
  if (total.rpo_max >= 1) {
    const RunEvent* fault = subject.event(
        {"broker_crash", "broker_stop", "broker_freeze", "broker_isolate", "member_stopped", "leader_change",
         "follower_stall", "disk_slow", "link_cut", "link_degrade", "worker_crash", "worker_stop", "worker_freeze"},
        wait.from, wait.to);
    if (fault != nullptr) {
      subject.say(fmt::format(
          "The longest wait was {}, up to {:.1f} s. It spans the {} of {} at {:.1f} s.", format_seconds(total.rpo_max),
          wait.to, fault->kind == "member_stopped" ? "rolling_restart" : fault->kind, fault->where, fault->at));
    }
    for (const auto cause :
         {lost_coordinator, lost_worker, rebalance_delay, fenced_broker, silent_broker, sleeping_producer,
          slow_follower, unavailable_partitions, cut_link, dropped_connections, split_batches, no_offset})
      cause(subject, wait);
  }
  overdue_commits(subject);
  failed_commits(subject);
}

}  // namespace mirrorlab::explain
