// The limits that come from sending only so much a round trip, and from the link itself.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "experiment/socket_window.hpp"
#include "testbed/explain/subject.hpp"

namespace mirrorlab::explain {
namespace {

using settings::MirrorPart;

// Advice leaves this much room above the load, since a pipeline that only just keeps up never catches up.
constexpr double headroom = 2;

// One end's socket buffer on the worst task's connections.
struct Buffer {
  bool on_broker;
  bool sends;
  std::string_view key;
  std::optional<Bytes> requested;
  const HostSpec& host;
  const settings::Origins& origins;

  [[nodiscard]] Bytes window(std::optional<Bytes> size) const {
    return sends ? send_window(host, size) : receive_window(host, size);
  }
  [[nodiscard]] Bytes window() const { return window(requested); }
};

struct Leg {
  Stage stage;
  const Path& path;
  int connections;
  double shrinks_by;  // Payload over bytes on the wire.
  Buffer client;
  Buffer broker;

  [[nodiscard]] Bytes window() const {
    const Bytes buffers = std::min(client.window(), broker.window());
    return path.link != nullptr ? std::min(buffers, path.link->max_window.value_or(buffers)) : buffers;
  }
  [[nodiscard]] double seconds() const { return std::max(to_seconds(path.rtt), 1e-6); }
};

Leg leg_of(const Subject& subject, Stage stage) {
  const TaskOutcome& task = subject.outcome.tasks[subject.outcome.worst_task()];
  const HostSpec& worker = subject.pipeline.host;
  if (stage == Stage::fetch) {
    const auto& consumer = subject.mirror->config.consumer;
    const Cluster& cluster = *subject.source.cluster;
    return {stage,
            subject.source,
            task.source_brokers,
            subject.compression_ratio,
            {false, false, subject.name_of({"receive.buffer.bytes", "socket.receive.buffer.bytes"}),
             consumer.connection.receive_buffer, worker, consumer.origins},
            {true, true, "socket.send.buffer.bytes", cluster.config.send_buffer, cluster.host, cluster.config.origins}};
  }
  const auto& producer = subject.producer;
  const Cluster& cluster = *subject.target.cluster;
  return {stage,
          subject.target,
          task.target_brokers,
          producer.compression != settings::Compression::none ? subject.compression_ratio : 1,
          {false, true, subject.name_of({"send.buffer.bytes", "socket.send.buffer.bytes"}),
           producer.connection.send_buffer, worker, producer.origins},
          {true, false, "socket.receive.buffer.bytes", cluster.config.receive_buffer, cluster.host,
           cluster.config.origins}};
}

std::string describe(const Leg& leg, const Buffer& buffer) {
  const std::string owner = buffer.on_broker            ? "the brokers'"
                            : leg.stage == Stage::fetch ? "the consumer's"
                                                        : "the producer's";
  if (!buffer.requested)
    return fmt::format("{} buffer is tuned by the kernel, up to {}", owner, buffer.sends ? "tcp_wmem" : "tcp_rmem");
  const Bytes cap = buffer.sends ? buffer.host.wmem_max : buffer.host.rmem_max;
  const auto clipped = *buffer.requested > cap ? fmt::format(", which the kernel silently clips to {} ({})",
                                                             buffer.sends ? "wmem_max" : "rmem_max", format_count(cap))
                                               : "";
  return fmt::format("{} {}{}", owner, Subject::quote(buffer.origins, buffer.key, format_count(*buffer.requested)),
                     clipped);
}

double window_needed(const Subject& subject, const Leg& leg, BytesPerSecond needed) {
  const int partitions = subject.outcome.audit.tasks[subject.outcome.worst_task()].partitions;
  const double busiest = std::min(needed, std::max(needed / leg.connections, needed / partitions * subject.skew));
  return headroom * busiest / leg.shrinks_by * leg.seconds();
}

void widen(Subject& subject, const Leg& leg, double window) {
  for (const Buffer* buffer : {&leg.client, &leg.broker}) {
    if (static_cast<double>(buffer->window()) >= window) continue;
    const std::string where = buffer->on_broker ? "each broker of " + leg.path.cluster->name : "each worker";
    if (buffer->requested && buffer->on_broker) {
      subject.set_elsewhere(where, fmt::format("{} = -1", buffer->key));
    } else if (buffer->requested) {
      subject.set(leg.stage == Stage::fetch ? MirrorPart::consumer : MirrorPart::producer, buffer->key,
                  subject.producer.client.is_java() ? "-1" : "0");
    }
    if (static_cast<double>(buffer->window(std::nullopt)) >= window) continue;
    subject.set_elsewhere(where, fmt::format("sysctl -w net.ipv4.{}=\"4096 131072 {}\"",
                                             buffer->sends ? "tcp_wmem" : "tcp_rmem", round_up(2 * window)));
  }
}

// Mending one limit is no use if the socket buffers are the next.
void widen_too(Subject& subject, const Leg& leg, BytesPerSecond needed) {
  const double window = window_needed(subject, leg, needed);
  if (static_cast<double>(std::min(leg.client.window(), leg.broker.window())) >= window) return;
  subject.say(fmt::format("The next limit would be the {} socket window, at {} a connection:",
                          format_bytes(static_cast<double>(leg.window())),
                          format_rate(static_cast<double>(leg.window()) / leg.seconds() * leg.shrinks_by)));
  widen(subject, leg, window);
}

void starved_fetches(Subject& subject, const Leg& leg) {
  const auto& consumer = subject.mirror->config.consumer;
  const double fits = leg.path.bandwidth * to_seconds(consumer.connection.request_timeout) / subject.total.partitions;
  if (static_cast<double>(consumer.partition_fetch_bytes) < fits) return;
  subject.say(
      fmt::format("Full fetches of {} take {} to cross, so they time out after {}, are thrown away, and are asked for "
                  "again. Ask for less at a time:",
                  counted(subject.total.partitions, "partition"),
                  format_seconds(static_cast<double>(subject.total.partitions * consumer.partition_fetch_bytes) /
                                 leg.path.bandwidth),
                  format_duration(consumer.connection.request_timeout)));
  subject.set(MirrorPart::consumer, "max.partition.fetch.bytes", std::to_string(round_up(fits / 8)));
}

}  // namespace

void explain_window(Subject& subject, Stage stage, BytesPerSecond needed) {
  const Leg leg = leg_of(subject, stage);
  const auto window = static_cast<double>(leg.window());
  const double each = window / leg.seconds();
  const Buffer& smaller = leg.client.window() <= leg.broker.window() ? leg.client : leg.broker;
  const bool by_link = leg.window() < smaller.window();
  const auto payload =
      leg.shrinks_by > 1 ? fmt::format(" ({} uncompressed)", format_rate(each * leg.connections * leg.shrinks_by)) : "";
  subject.say(
      fmt::format("A connection to {} carries one window a round trip: {} / {} = {}. The task has {}, so at most {}{}. "
                  "The window is that small because {}.",
                  leg.path.cluster->name, format_bytes(window), format_duration(leg.path.rtt), format_rate(each),
                  counted(leg.connections, "connection"), format_rate(each * leg.connections), payload,
                  by_link ? leg.path.link->name + " has a max_window" : describe(leg, smaller)));
  if (by_link)
    return subject.say(
        "No buffer can help. More tasks bring more connections, as long as there are partitions for them.");
  const double wanted = std::max(window_needed(subject, leg, needed), headroom * window);
  const bool shared = subject.outcome.audit.tasks[subject.outcome.worst_task()].partitions > leg.connections;
  subject.say(fmt::format(
      "It needs about {}, and the smaller end decides. {} leave the buffers to the kernel:", format_bytes(wanted),
      shared ? "More tasks bring more connections, or" : "More tasks cannot give a partition a second connection, so"));
  widen(subject, leg, wanted);
}

void explain_in_flight(Subject& subject, BytesPerSecond needed) {
  const Leg leg = leg_of(subject, Stage::produce);
  const auto& producer = subject.producer;
  const int partitions = subject.outcome.audit.tasks[subject.outcome.worst_task()].partitions;
  const double sharing = std::ceil(ratio(partitions, leg.connections));
  const auto limit = static_cast<double>(
      producer.client.is_java() ? producer.batch_size : std::min(producer.batch_size, producer.max_request_size));
  const double records = std::clamp(std::floor((limit - 61) * leg.shrinks_by / (subject.record_size + 9)), 1.0,
                                    static_cast<double>(producer.batch_records));
  const double batch = records * subject.record_size;
  // librdkafka's requests hold one partition each, and an idempotent partition waits for its batch to be answered.
  double batches = producer.connection.max_in_flight;
  if (!producer.client.is_java())
    batches = std::min(batches / sharing, producer.idempotent ? std::ceil(5 / records) : batches);
  const bool by_request = producer.client.is_java() && sharing > 1 &&
                          batch / leg.shrinks_by * sharing > static_cast<double>(producer.max_request_size);
  const double needs = headroom * needed / partitions * subject.skew * leg.seconds() / leg.shrinks_by;

  if (producer.linger > leg.path.rtt && batches * batch / leg.seconds() > needs * leg.shrinks_by) {
    subject.say(fmt::format("The producer waits on purpose for its batches to fill: {}.",
                            subject.quote_producer("linger.ms", format_count(producer.linger / 1ms))));
    return subject.set_producer("linger.ms", "5");
  }
  if (by_request) {
    const double each = batches * static_cast<double>(producer.max_request_size) / leg.seconds();
    subject.say(fmt::format("A broker gets {:g} request(s) a round trip, and {}: at most {} a broker over {}.", batches,
                            subject.quote_producer("max.request.size", format_count(producer.max_request_size)),
                            format_rate(each), format_duration(leg.path.rtt)));
  } else {
    subject.say(fmt::format(
        "A partition moves {:.2g} x {} ({} of {}) each round trip of {}, so at most {} a partition and {} for the "
        "task: {} and {}.",
        batches, format_bytes(batch), counted(std::llround(records), "record"), format_bytes(subject.record_size),
        format_duration(leg.path.rtt), format_rate(batches * batch / leg.seconds()),
        format_rate(batches * batch / leg.seconds() * partitions),
        subject.quote_producer("batch.size", format_count(producer.batch_size)),
        subject.quote_producer("max.in.flight.requests.per.connection",
                               format_count(producer.connection.max_in_flight))));
  }
  const Bytes most = round_up(static_cast<double>(subject.target_topic().max_message_bytes) / 2);
  const Bytes size =
      std::max(producer.batch_size, std::min(round_up(std::max(needs / batches, headroom * limit)), most));
  if (size > producer.batch_size && !by_request) subject.set_producer("batch.size", std::to_string(size));
  const Bytes request = round_up(static_cast<double>(size) * sharing);
  if (producer.client.is_java() && request > producer.max_request_size)
    subject.set_producer("max.request.size", std::to_string(request));
  if (static_cast<double>(size) * batches < needs && producer.connection.max_in_flight < 5 &&
      producer.acks == settings::Acks::all && producer.retries > 0) {
    if (!producer.idempotent) subject.set_producer("enable.idempotence", "true");
    subject.set_producer("max.in.flight.requests.per.connection", "5");
  }
  const Bytes memory = round_up(4.0 * static_cast<double>(size) * partitions);
  if (producer.client.is_java() && memory > producer.buffer_memory)
    subject.set_producer("buffer.memory", std::to_string(memory));
  widen_too(subject, leg, needed);
  if (subject.mirror != nullptr && leg.path.link != nullptr && subject.source.link == nullptr) {
    subject.say(
        "Or run the mirror at the target's site: a consumer asks for far more each round trip than a producer sends.");
  }
}

void explain_fetch_size(Subject& subject, BytesPerSecond needed) {
  const Leg leg = leg_of(subject, Stage::fetch);
  const auto& consumer = subject.mirror->config.consumer;
  const int partitions = subject.outcome.audit.tasks[subject.outcome.worst_task()].partitions;
  const double sharing = std::ceil(ratio(partitions, leg.connections));
  const Bytes in_all = std::min(consumer.fetch_max_bytes, leg.path.cluster->config.fetch_max_bytes);
  const double fetch =
      std::min(static_cast<double>(in_all), sharing * static_cast<double>(consumer.partition_fetch_bytes));
  if (consumer.fetch_min_bytes > 1 && fetch > window_needed(subject, leg, needed)) {
    subject.say(fmt::format(
        "The brokers hold each fetch on purpose, for up to {}: {}.", format_duration(consumer.fetch_max_wait),
        Subject::quote(consumer.origins, "fetch.min.bytes", format_count(consumer.fetch_min_bytes))));
    return subject.set(MirrorPart::consumer, "fetch.min.bytes", "1");
  }
  subject.say(fmt::format(
      "The consumer has one fetch at a time for each broker, of at most {}, so under {} a broker over {}: {} and {}. "
      "max.poll.records changes nothing on the wire.",
      format_bytes(fetch), format_rate(fetch / leg.seconds()), format_duration(leg.path.rtt),
      Subject::quote(consumer.origins, "max.partition.fetch.bytes", format_count(consumer.partition_fetch_bytes)),
      Subject::quote(consumer.origins, "fetch.max.bytes", format_count(consumer.fetch_max_bytes))));
  const double wanted = std::max(2 * window_needed(subject, leg, needed), headroom * fetch);
  const Bytes each = round_up(wanted / sharing * subject.skew);
  if (each > consumer.partition_fetch_bytes)
    subject.set(MirrorPart::consumer, "max.partition.fetch.bytes", std::to_string(std::min(each, 512 * MiB)));
  if (round_up(wanted) > consumer.fetch_max_bytes)
    subject.set(MirrorPart::consumer, "fetch.max.bytes", std::to_string(std::min(round_up(wanted), GiB)));
  widen_too(subject, leg, needed);
}

void explain_link(Subject& subject, Stage stage) {
  const Leg leg = leg_of(subject, stage);
  if (leg.path.link == nullptr) return;
  const Path& link = leg.path;
  const std::string& name = link.link->name;
  const double on_wire = subject.total.offered * (1 + 9 / subject.record_size) / leg.shrinks_by;
  const double lossy = link.loss > 0 ? 1448 * 1.22 / std::sqrt(link.loss) / leg.seconds() : link.bandwidth;
  if (link.loss > 0 && lossy * leg.connections * static_cast<double>(subject.outcome.tasks.size()) < link.bandwidth) {
    return subject.say(
        fmt::format("{} loses {:g}% of its packets, which holds each connection to about 1.22 x 1,448 B / ({} x "
                    "sqrt(loss)) = {}, whatever its buffers. "
                    "The task has {}. More tasks bring more connections.",
                    name, 100 * link.loss, format_duration(leg.path.rtt), format_rate(lossy),
                    counted(leg.connections, "connection")));
  }
  if (stage == Stage::fetch && subject.event({"connection_lost"}, 0, 1e18, "request timeout") != nullptr)
    starved_fetches(subject, leg);
  if (on_wire < 0.9 * link.bandwidth && subject.scenario.pipelines.size() == 1) {
    return subject.say(
        fmt::format("{} carries {} each way. The load takes {} of that, and the rest is all there is for catching up.",
                    name, format_rate(link.bandwidth), format_rate(on_wire)));
  }
  const bool could_compress = stage == Stage::produce && subject.producer.compression == settings::Compression::none;
  const char* compression =
      subject.compression_ratio > 1 ? "compression:" : "compression (give the load a compression_ratio to try it):";
  subject.say(
      fmt::format("{} carries {} each way, shared by all that cross it, and this pipeline's load takes {} on the wire. "
                  "More tasks or larger buffers cannot help. It needs a faster link, or {}",
                  name, format_rate(link.bandwidth), format_rate(on_wire),
                  could_compress ? compression : "fewer bytes from the source."));
  if (could_compress) subject.set_producer("compression.type", "lz4");
}

}  // namespace mirrorlab::explain
