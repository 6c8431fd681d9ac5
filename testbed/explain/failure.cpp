// Why a task or subscription ended.
#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "settings/formats/auto_restart.hpp"
#include "settings/formats/placement.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain {
namespace {

bool is_on_strimzi(const Subject& subject) {
  return subject.mirror != nullptr && settings::connector_syntax(subject.mirror->config) == settings::Syntax::yaml;
}

std::string fate_of_failed(const Subject& subject, Budget spent) {
  if (!is_on_strimzi(subject)) return "Nothing restarts it";
  if (spent == Budget::heap) return "Kubernetes restarts the pod after ever longer pauses";
  const auto restart = settings::auto_restart_of(subject.mirror->config);
  if (!restart) return "Without autoRestart nothing restarts it";
  return fmt::format(
      "Strimzi looks for failed tasks every {} and restarts them after ever longer pauses ({}{}), but it lies failed "
      "at the end",
      format_duration(settings::AutoRestart::period), restart->where.text(),
      restart->most_restarts ? fmt::format(", maxRestarts {}", *restart->most_restarts) : "");
}

std::string millis(Duration duration) { return format_count(duration / 1ms); }

Bytes largest_record(const Scenario& scenario) {
  Bytes largest = 0;
  for (const Load& load : scenario.loads) largest = std::max(largest, load.record_size);
  for (const Fault& fault : scenario.faults) largest = std::max(largest, fault.size);
  return largest;
}

// Long enough for the longest fault that ends, with room to notice that it has and to catch up.
Duration ample_time(const Subject& subject, Duration current) {
  Duration longest{};
  for (const Fault& fault : subject.scenario.faults)
    longest = std::max({longest, fault.lasts.value_or(Duration{}), fault.propagation});
  return std::chrono::ceil<std::chrono::minutes>(std::min<Duration>(std::max(2 * current, longest + 1min), 24h * 24));
}

void out_of_retries(Subject& subject) {
  const auto& producer = subject.producer;
  const auto& connection = producer.connection;
  std::string text =
      fmt::format("The retries ran out: {} and {}", subject.quote_producer("retries", format_count(producer.retries)),
                  subject.quote_producer("retry.backoff.ms", millis(connection.retry_backoff)));
  const auto product = format_seconds(static_cast<double>(producer.retries) * to_seconds(connection.retry_backoff));
  if (producer.retries == 0) {
    text += ", so the first error that counts is final.";
  } else if (connection.retry_backoff_max < connection.retry_backoff) {
    text += fmt::format(", which promises {}. But {} and caps every wait.", product,
                        subject.quote_producer("retry.backoff.max.ms", millis(connection.retry_backoff_max)));
  } else if (connection.retry_backoff_max > connection.retry_backoff) {
    text += fmt::format(", which makes {}; on this client the waits double, up to {}.", product,
                        format_duration(connection.retry_backoff_max));
  } else {
    text += fmt::format(", which makes {}.", product);
  }
  const bool has_delivery_timeout = producer.delivery_timeout < forever;
  subject.say(text + (has_delivery_timeout ? fmt::format(" Let the delivery timeout ({}) decide instead:",
                                                         format_duration(producer.delivery_timeout))
                                           : " Allow more:"));
  subject.set_producer("retries", "2147483647");
}

void out_of_time(Subject& subject) {
  const auto& producer = subject.producer;
  const bool queue_expiry = producer.delivery_timeout >= forever;
  const ClientKey key =
      queue_expiry ? ClientKey("request.timeout.ms") : ClientKey("delivery.timeout.ms", "message.timeout.ms");
  const Duration limit = queue_expiry ? producer.connection.request_timeout : producer.delivery_timeout;
  subject.say(fmt::format(
      "A batch ran out of time, whatever retries were left: {}. That time has to cover queueing, the outage, "
      "noticing that it is over, and sending the backlog:",
      subject.quote_producer(key, millis(limit))));
  subject.set_producer(key, std::to_string(ample_time(subject, limit) / 1ms));
}

void out_of_buffer(Subject& subject) {
  const auto& producer = subject.producer;
  const double rate = subject.outcome.audit.tasks[subject.outcome.worst_task()].offered;
  const double holds = std::min(static_cast<double>(producer.buffer_memory),
                                static_cast<double>(producer.buffer_records) * subject.record_size);
  const std::string lasts =
      rate > 0 ? fmt::format(", or about {} at {}", format_seconds(holds / rate), format_rate(rate)) : "";
  if (largest_record(subject.scenario) >= producer.buffer_memory) {
    subject.say("One record is larger than the producer's whole buffer:");
    const auto size = round_up(4.0 * static_cast<double>(largest_record(subject.scenario)));
    return subject.set_producer({"buffer.memory", "queue.buffering.max.kbytes"},
                                std::to_string(producer.client.is_java() ? size : size / KiB));
  }
  if (!producer.client.is_java()) {
    const bool by_bytes = holds >= static_cast<double>(producer.buffer_memory);
    const char* key = by_bytes ? "queue.buffering.max.kbytes" : "queue.buffering.max.messages";
    const Count limit = by_bytes ? producer.buffer_memory / KiB : producer.buffer_records;
    subject.say(fmt::format(
        "The producer's queue holds {}{}, and librdkafka refuses records once it is full: {}. Raise it, or say "
        "queue_full: wait if your application waits for room:",
        format_bytes(holds), lasts, subject.quote_producer(key, format_count(limit))));
    return subject.set_producer(key, std::to_string(std::min<Count>(limit * 10, INT32_MAX)));
  }
  subject.say(fmt::format(
      "The producer's buffer holds {}{}. After that a send waits, and {}. Let it wait longer:", format_bytes(holds),
      lasts, subject.quote_producer("max.block.ms", millis(producer.max_block))));
  subject.set_producer("max.block.ms", std::to_string(ample_time(subject, producer.max_block) / 1ms));
}

void record_too_large(Subject& subject, bool for_producer) {
  const auto size = std::to_string(round_up(1.05 * static_cast<double>(largest_record(subject.scenario))));
  const ClientKey request_size("max.request.size", "message.max.bytes");
  const auto& topic = subject.target_topic();
  const bool for_topic = largest_record(subject.scenario) + 100 > topic.max_message_bytes;
  if (for_producer) {
    subject.say(
        fmt::format("The producer tests each record, uncompressed, against its own limit: {}. A restart meets the same "
                    "record again.",
                    subject.quote_producer(request_size, format_count(subject.producer.max_request_size))));
    subject.set_producer(request_size, size);
  } else {
    subject.say(fmt::format("The target refused a batch: {}.",
                            Subject::quote(topic.origins, "max.message.bytes", format_count(topic.max_message_bytes))));
    if (!for_topic) subject.set_producer("batch.size", std::to_string(topic.max_message_bytes / 2));
  }
  if (for_topic) subject.set_elsewhere("the topic on " + subject.target.cluster->name, "max.message.bytes = " + size);
}

}  // namespace

void explain_heap(Subject& subject) {
  const auto& producer = subject.producer;
  const auto tasks = std::ssize(subject.outcome.tasks);
  const auto topics = std::ssize(subject.outcome.audit.topics);
  // After a failover, the workers that are left run every task.
  const bool loses_workers =
      subject.event({"worker_lost", "member_stopped", "worker_stop"}) != nullptr && subject.mirror != nullptr;
  const int workers = std::max(1, subject.pipeline.workers - (loses_workers ? 1 : 0));
  const auto producers = ((subject.mirror != nullptr ? tasks : topics) + workers - 1) / workers;
  Bytes fetched = 0;
  if (subject.mirror != nullptr) {
    const auto& consumer = subject.mirror->config.consumer;
    const int worst = subject.outcome.worst_task();
    fetched = std::min(subject.outcome.audit.tasks[worst].partitions * consumer.partition_fetch_bytes,
                       subject.outcome.tasks[worst].source_brokers * consumer.fetch_max_bytes);
  }
  const auto needed =
      static_cast<double>(subject.pipeline.costs.heap_base + producers * (producer.buffer_memory + fetched));
  const bool on_jvm = producer.client.is_java();
  subject.say(fmt::format(
      "With its buffers full, a worker holds {} x ({} to send + {} fetched) + {} of its own = {}, and has {}. "
      "Lower {}, or give it more:",
      counted(producers, "producer"), format_bytes(static_cast<double>(producer.buffer_memory)),
      format_bytes(static_cast<double>(fetched)), format_bytes(static_cast<double>(subject.pipeline.costs.heap_base)),
      format_bytes(needed),
      format_bytes(static_cast<double>(on_jvm ? subject.pipeline.host.heap : subject.pipeline.host.memory)),
      subject.name_of({"buffer.memory", "queue.buffering.max.kbytes"})));
  const auto gibibytes = round_up(1.5 * needed / GiB);
  if (subject.mirror == nullptr || !on_jvm)
    return subject.set_elsewhere("each worker", fmt::format("{} GiB of {}", gibibytes, on_jvm ? "heap" : "memory"));
  if (is_on_strimzi(subject)) {
    return subject.set_elsewhere("spec.jvmOptions",
                                 fmt::format("-Xmx: {}g  # with resources.limits.memory above that", gibibytes));
  }
  const bool srm = subject.mirror->config.dialect == settings::Dialect::srm;
  subject.set_elsewhere("each worker", fmt::format("{}=\"-Xms{}G -Xmx{}G\"", srm ? "SRM_HEAP_OPTS" : "KAFKA_HEAP_OPTS",
                                                   gibibytes, gibibytes));
}

void explain_failure(Subject& subject) {
  const PipelineStats& stats = subject.outcome.stats;
  const auto& failure = stats.first_failure ? stats.first_failure : stats.first_skip;
  if (!failure) return;
  std::string text =
      fmt::format("{} {} at {:.2f} s with {}.", failure->who, stats.first_failure ? "failed" : "first dropped a record",
                  to_seconds(failure->at), failure->error);
  if (const Instant reported = stats.first_failure_reported_at.value_or(failure->at); reported > failure->at + 10ms)
    text += fmt::format(" Connect showed FAILED only at {:.2f} s, after the last commit.", to_seconds(reported));
  if (stats.failures > 1) text += fmt::format(" There were {} in all.", counted(stats.failures, "failure"));
  if (std::ranges::any_of(subject.outcome.tasks, &TaskOutcome::failed) && !subject.core.restart_after) {
    text += fmt::format(" {}, and {} still wait.", fate_of_failed(subject, failure->spent),
                        counted(subject.total.pending, "record"));
  }
  subject.say(text);
  switch (failure->spent) {
    case Budget::none: break;
    case Budget::retries: return out_of_retries(subject);
    case Budget::delivery_timeout: return out_of_time(subject);
    case Budget::buffer: return out_of_buffer(subject);
    case Budget::request_size: return record_too_large(subject, true);
    case Budget::broker_size: return record_too_large(subject, false);
    case Budget::heap: return explain_heap(subject);
  }
}

}  // namespace mirrorlab::explain
