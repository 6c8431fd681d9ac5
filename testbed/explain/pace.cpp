// Whether a pipeline keeps up, and what limits it.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "experiment/socket_window.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain {
namespace {

using settings::MirrorPart;

void busy_thread(Subject& subject, BytesPerSecond needed) {
  const audit::Tally& task = subject.outcome.audit.tasks[subject.outcome.worst_task()];
  const Costs& costs = subject.pipeline.costs;
  const Duration a_megabyte =
      costs.megabyte + compression_cost(costs, subject.producer.compression) +
      (subject.compression_ratio > 1 && subject.mirror != nullptr ? costs.decompress : Duration{});
  const double a_poll =
      subject.mirror != nullptr ? static_cast<double>(subject.mirror->config.consumer.max_poll_records) : 500;
  const double each =
      to_seconds(costs.record) + to_seconds(a_megabyte) * subject.record_size / 1e6 + to_seconds(costs.poll) / a_poll;
  if (each <= 0) return;
  const double wanted = needed / subject.record_size;
  const auto tasks = std::ssize(subject.outcome.tasks);
  const std::string text = fmt::format(
      "One thread does a task's work, at {} a record (see costs), so at most {} records/s, and it has {} to copy.",
      format_seconds(each), format_count(std::llround(1 / each)), format_count(std::llround(wanted)));
  if (subject.mirror == nullptr || task.partitions == 1) {
    return subject.say(text + (subject.mirror == nullptr
                                   ? " Only more subscriptions, each with some of the topics, bring more threads."
                                   : " It has a single partition, so more tasks cannot help: "
                                     "that takes more partitions, or a more even spread."));
  }
  const auto partitions_each = std::max(1.0, std::floor(task.partitions / (1.25 * wanted * each)));
  const auto more = std::clamp<Count>(static_cast<Count>(std::ceil(subject.total.partitions / partitions_each)),
                                      tasks + 1, std::max<Count>(subject.total.partitions, tasks + 1));
  const Count cores = Count{subject.pipeline.workers} * subject.pipeline.host.cores;
  subject.say(text +
              (more > cores ? fmt::format(" Add tasks, and cores for them (there are {}):", cores) : " Add tasks:"));
  subject.set(MirrorPart::connector, "tasks.max", std::to_string(more));
}

void lag_measurement(Subject& subject) {
  const Count a_poll = subject.mirror->config.consumer.max_poll_records;
  const double seconds = std::max(to_seconds(subject.source.rtt), 1e-6);
  subject.say(fmt::format(
      "To measure its lag, the task stops for a round trip to {} and {}. After every poll of {}, that allows {} "
      "records/s over {}.",
      subject.source.cluster->name,
      Subject::quote(subject.mirror->config.connector_origins, "replication.records.lag.calc.period.ms",
                     format_count(subject.core.lag_measurement.value_or(core::LagMeasurement{}).period / 1ms)),
      counted(a_poll, "record"), format_count(std::llround(static_cast<double>(a_poll) / seconds)),
      format_duration(subject.source.rtt)));
  subject.set(MirrorPart::connector, "replication.records.lag.calc.period.ms", "15000");
}

void busy_cores(Subject& subject, const Holdup& holdup) {
  const Pipeline& pipeline = subject.pipeline;
  if (holdup.stage != Stage::task && subject.outcome.stats.cpu_peak < 0.9) {
    const Cluster& cluster = *(holdup.stage == Stage::fetch ? subject.source.cluster : subject.target.cluster);
    return subject.say(
        fmt::format("Its requests wait for CPU: a broker of {} has {} and spends {} a request and {} a MB, and a "
                    "client's network thread {} and {}. "
                    "Fewer, larger requests cost less.",
                    cluster.name, counted(cluster.host.cores, "core"), format_duration(cluster.costs.broker_request),
                    format_duration(cluster.costs.broker_megabyte), format_duration(pipeline.costs.send_request),
                    format_duration(pipeline.costs.send_megabyte)));
  }
  const double cores = pipeline.workers * pipeline.host.cores * subject.outcome.stats.cpu_peak;
  const double wanted =
      subject.total.throughput > 0 ? cores * std::max(1.0, subject.total.offered / subject.total.throughput) : cores;
  subject.say(
      fmt::format("{} and their producers' threads share {} x {}, up to {:.0f}% busy. At that cost the load needs "
                  "about {:.1f} cores. More tasks cannot help: add cores or workers.",
                  counted(std::ssize(subject.outcome.tasks), "task"), counted(pipeline.workers, "worker"),
                  counted(pipeline.host.cores, "core"), 100 * subject.outcome.stats.cpu_peak, wanted));
}

void short_of_memory(Subject& subject, const Holdup& holdup) {
  if (holdup.stage == Stage::task) {
    subject.say(fmt::format("The heap is nearly full, and garbage collection stopped the workers for {} in all.",
                            format_duration(subject.outcome.stats.gc_time)));
    return explain_heap(subject);
  }
  const auto& producer = subject.producer;
  const int partitions = subject.outcome.audit.tasks[subject.outcome.worst_task()].partitions;
  subject.say(
      fmt::format("Each batch holds a whole batch.size ({}) of the buffer until it is answered, however empty it is, "
                  "and {}. That is {} at a time, open or in flight, for {}:",
                  format_bytes(static_cast<double>(producer.batch_size)),
                  subject.quote_producer("buffer.memory", format_count(producer.buffer_memory)),
                  counted(producer.buffer_memory / std::max<Bytes>(producer.batch_size, 1), "batch"),
                  counted(partitions, "partition")));
  subject.set_producer("buffer.memory",
                       std::to_string(round_up(std::max((3.0 + std::min(producer.connection.max_in_flight, 5)) *
                                                            static_cast<double>(partitions * producer.batch_size),
                                                        2.0 * static_cast<double>(producer.buffer_memory)))));
}

int target_replicas(const Subject& subject) {
  const int topic = subject.mirror != nullptr ? subject.mirror->routes.front().target
                                              : std::get<CdcSpec>(subject.pipeline.spec).topics.front();
  return static_cast<int>(subject.target.cluster->topics[topic].assignment.front().size());
}

// What each of the target's brokers has to take in, if the partitions are spread evenly.
std::string intake(const Subject& subject) {
  const Cluster& cluster = *subject.target.cluster;
  const double stored = subject.total.offered /
                        (subject.producer.compression != settings::Compression::none ? subject.compression_ratio : 1);
  const int replicas = target_replicas(subject);
  const int brokers = std::min(cluster.brokers, subject.total.partitions * replicas);
  return fmt::format("{} x {} / {} = {}", format_rate(stored), counted(replicas, "replica"), counted(brokers, "broker"),
                     format_rate(stored * replicas / brokers));
}

void full_hardware(Subject& subject, const Holdup& holdup) {
  const bool disk = holdup.cause == Cause::disk;
  const bool fetching = holdup.stage == Stage::fetch;
  const Cluster& cluster = *(fetching ? subject.source.cluster : subject.target.cluster);
  std::string text = disk ? fmt::format("A broker's disk on {} does {}", cluster.name, format_rate(cluster.host.disk))
                          : fmt::format("A worker's NIC does {} and must move {}; a broker's on {} does {}",
                                        format_rate(subject.pipeline.host.nic),
                                        format_rate(subject.total.offered / subject.pipeline.workers), cluster.name,
                                        format_rate(cluster.host.nic));
  if (disk && subject.event({"disk_slow"}) != nullptr) text += " when it is not slowed";
  if (!fetching) text += " and must take " + intake(subject);
  if (fetching)
    text += disk ? ", and records that have left the page cache are read from it" : " and also feeds its followers";
  subject.say(text + fmt::format(". No client setting but compression helps: add {}.",
                                 disk ? "brokers or faster disks" : "hosts or faster NICs"));
}

void slow_followers(Subject& subject) {
  const Cluster& cluster = *subject.target.cluster;
  const auto& config = cluster.config;
  const Duration rtt = subject.scenario.sites[cluster.site].rtt;
  const auto window = static_cast<double>(std::min(send_window(cluster.host, config.send_buffer),
                                                   receive_window(cluster.host, config.replica_receive_buffer)));
  subject.say(
      fmt::format("With acks=all each request waits for the followers on {}, and holds up the next on its connection. "
                  "They must copy {}. A fetcher moves at most "
                  "a window ({}) or replica.fetch.max.bytes ({}) a partition each {} round trip, and {}.",
                  cluster.name, intake(subject), format_bytes(window),
                  format_bytes(static_cast<double>(config.replica_fetch_max_bytes)), format_duration(rtt),
                  Subject::quote(config.origins, "num.replica.fetchers", std::to_string(config.replica_fetchers))));
  const std::string where = "each broker of " + cluster.name;
  if (config.replica_fetch_min_bytes > 1) return subject.set_elsewhere(where, "replica.fetch.min.bytes = 1");
  if (config.replica_receive_buffer) subject.set_elsewhere(where, "replica.socket.receive.buffer.bytes = -1");
  if (config.send_buffer) subject.set_elsewhere(where, "socket.send.buffer.bytes = -1");
  subject.set_elsewhere(where, fmt::format("num.replica.fetchers = {}", 2 * config.replica_fetchers));
  if (subject.producer.batch_size < 256 * KiB) subject.set_producer("batch.size", std::to_string(256 * KiB));
}

void explain_holdup(Subject& subject, const Holdup& holdup, BytesPerSecond needed) {
  switch (holdup.cause) {
    case Cause::none:
    case Cause::slots:  // These five are Spark's and XDR's.
    case Cause::rate_limit:
    case Cause::read_threads:
    case Cause::transaction_queue:
    case Cause::destination:
    case Cause::failure: return;  // The failure and the delay have their own paragraphs.
    case Cause::socket_window: return explain_window(subject, holdup.stage, needed);
    case Cause::in_flight: return explain_in_flight(subject, needed);
    case Cause::fetch_size: return explain_fetch_size(subject, needed);
    case Cause::link: return explain_link(subject, holdup.stage);
    case Cause::nic:
    case Cause::disk: return full_hardware(subject, holdup);
    case Cause::task_thread:
      return holdup.stage == Stage::lag_measurement ? lag_measurement(subject) : busy_thread(subject, needed);
    case Cause::cpu: return busy_cores(subject, holdup);
    case Cause::memory: return short_of_memory(subject, holdup);
    case Cause::replication: return slow_followers(subject);
  }
}

void falls_behind(Subject& subject) {
  const Outcome& outcome = subject.outcome;
  const audit::Tally& total = subject.total;
  const audit::Tally& task = outcome.audit.tasks[outcome.worst_task()];
  const Holdup holdup = outcome.main_holdup();
  if (holdup.cause == Cause::failure && outcome.stats.failures == 0 && outcome.drain_time && total.lost == 0) {
    return subject.say(
        fmt::format("keeps_up is false because a fault made the lag grow in the last quarter of the load. It caught up "
                    "{} after the load ended. "
                    "To judge its pace, let the load run on for longer after the fault.",
                    format_seconds(*outcome.drain_time)));
  }
  // A failed task, loss to retention or another task's catching up can keep the whole lag from growing.
  const Count growth = std::llround(total.lag_growth);
  std::string text =
      fmt::format("It does not keep up: {} arrive and {} are delivered{}. The worst is {}, with {}: {} of {}.",
                  format_rate(total.offered), format_rate(total.throughput),
                  growth > 0 ? fmt::format(", and the lag grows by {} records/s", format_count(growth)) : "",
                  subject.task_name(outcome.worst_task()), counted(task.partitions, "partition"),
                  format_rate(task.throughput), format_rate(task.offered));
  if (holdup.cause != Cause::none) text += fmt::format(" Its bottleneck is {}.", name_of(holdup.cause));
  if (total.time_to_loss.value_or(0) > 0)
    text += fmt::format(" At this rate, retention starts deleting unread records in {}.",
                        format_seconds(*total.time_to_loss));
  for (const Path* path : {&subject.source, &subject.target}) {
    if (path->degraded_by != nullptr)
      text += fmt::format(" {} is degraded by the fault {}.", path->link->name, path->degraded_by->name);
  }
  subject.say(text);
  if (!outcome.tasks[outcome.worst_task()].failed)
    explain_holdup(subject, holdup, std::max({task.offered, task.arrivals * subject.record_size, task.throughput}));
}

}  // namespace

void explain_pace(Subject& subject) {
  const Outcome& outcome = subject.outcome;
  if (!outcome.keeps_up()) return falls_behind(subject);
  const bool stuck = subject.total.pending > 0 && subject.total.rpo_max >= 10 && !outcome.audit.recovery_time &&
                     subject.total.rpo_max_at >= to_seconds(subject.scenario.duration + subject.scenario.drain);
  if (stuck) {
    subject.say(
        fmt::format("Its lag did not grow in the last quarter of the load, but it never caught up: {} still wait, the "
                    "oldest for {}.",
                    counted(subject.total.pending, "record"), format_seconds(subject.total.rpo_max)));
    return explain_holdup(subject, outcome.main_holdup(), 2 * outcome.audit.tasks[outcome.worst_task()].throughput);
  }
  const audit::Tally& task = outcome.audit.tasks[outcome.worst_task()];
  subject.say(fmt::format(
      "It keeps up: its lag is not growing at the end. On average {} arrived and {} got through.{}",
      format_rate(subject.total.offered), format_rate(subject.total.throughput),
      outcome.tasks.size() > 1
          ? fmt::format(" The worst is {}, with {}, up to {} behind.", subject.task_name(outcome.worst_task()),
                        counted(task.partitions, "partition"), format_seconds(task.rpo_max))
          : ""));
  // A backlog that clears slowly has a limit worth naming too.
  const Holdup holdup = outcome.main_holdup();
  const double catching_up = std::max(outcome.audit.recovery_time.value_or(0),
                                      outcome.drain_time.value_or(subject.total.pending > 0 ? task.rpo_max : 0));
  if (catching_up < 10 || holdup.cause == Cause::none || holdup.cause == Cause::failure) return;
  subject.say(fmt::format("While it caught up, its limit was {}.", name_of(holdup.cause)));
  explain_holdup(subject, holdup, 2 * std::max(task.offered, task.throughput));
}

}  // namespace mirrorlab::explain
