#include <cmath>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

// The usual limits differ by a few bytes of framing, or by a megabyte against a mebibyte.
bool exceeds(const Setting& larger, const Setting& smaller) { return larger.number() > smaller.number() * 1.05; }

std::string cited(const Setting& setting) {
  return setting.is_set() ? setting.text() + " (" + setting.where.text() + ")" : setting.text();
}

void check_from(const Program& source, const KafkaSetup& kafka, Findings& findings) {
  const auto accepted = source["message.max.bytes"];
  for (const auto& mirror : kafka.mirrors) {
    for (const auto* key : {"max.request.size", "buffer.memory"}) {
      const auto limit = mirror.producer[key];
      if (!exceeds(accepted, limit)) continue;
      findings.warn(
          limit, "the source accepts " + cited(accepted) + ", but a record above " + limit.text() + " fails the task",
          "set " + mirror.producer.line(key, accepted.number()));
    }
  }
  for (const auto& target : kafka.brokers) {
    const auto limit = target["message.max.bytes"];
    if (target.side != Side::target || !exceeds(accepted, limit)) continue;
    findings.warn(limit,
                  "the source accepts " + cited(accepted) + ", but the target refuses a batch above " + limit.text() +
                      ", which fails the task",
                  "set " + target.line(limit.name, accepted.number()));
  }
}

void check_producer(const Producer& producer, const Program& broker, Findings& findings) {
  const auto limit = broker["message.max.bytes"];
  const auto batch = producer["batch.size"];
  const auto record = producer[producer.is_java ? "max.request.size" : "message.max.bytes"];
  if (producer.is_java && batch.number() > limit.number()) {
    findings.warn(batch,
                  "a full batch of " + batch.text() + " is refused by " + cited(limit) +
                      ", and is split into pieces of the same size until it expires",
                  "set " + producer.line(batch.name, std::floor(limit.number() / 2)));
  }
  if (record.is_set() && exceeds(record, limit)) {
    findings.warn(record,
                  record.text() + " lets through records that the broker refuses, by " + cited(limit) +
                      ", unless they compress well or their topic has its own limit",
                  "set " + broker.line(limit.name, record.number()) + " in " + broker.file);
  }
}

}  // namespace

extern const Rule record_too_large{
    .code = "CAP001",
    .summary = "a record that one end accepts is refused further on",
    .why =
        "A record must pass the source's `message.max.bytes`, the producer's `max.request.size`, which counts it "
        "uncompressed, and the target's `message.max.bytes`. One that fails stops its task, and stops it again after "
        "each restart. A mirror copies a topic's own `max.message.bytes`, but not the source broker's default. Fetch "
        "sizes are soft limits, and never block a record.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& source : setup.kafka.brokers) {
        if (source.side == Side::source && source["message.max.bytes"].is_set())
          check_from(source, setup.kafka, findings);
      }
      for (const auto& producer : setup.kafka.producers) {
        for (const auto* broker : setup.kafka.brokers_of(producer, Side::target))
          check_producer(producer, *broker, findings);
      }
    }};

}  // namespace mirrorlab::check
