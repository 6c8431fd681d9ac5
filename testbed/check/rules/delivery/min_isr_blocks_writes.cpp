#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

bool blocks(const Setting& least, const Setting& replicas) {
  return least.number() > 1 && replicas.number() > 0 && least.number() >= replicas.number();
}

std::string_view outcome(const Program& broker, const Setting& least, const Setting& replicas) {
  // From 3.7 the minimum is cut to the number of replicas.
  const bool never = least.number() > replicas.number() && broker.version < Version{3, 7};
  return never ? "no acks=all write ever succeeds" : "one stopped broker blocks every acks=all write to its partitions";
}

void check_pair(const Program& broker, const char* least_key, const char* replicas_key, Findings& findings) {
  const auto least = broker[least_key];
  const auto replicas = broker[replicas_key];
  if (!blocks(least, replicas)) return;
  const auto message =
      fmt::format("with {} and {}, {}", least.text(), replicas.text(), outcome(broker, least, replicas));
  const auto raise = "set " + broker.line(replicas_key, least.number() + 1);
  // Where topics are created by hand, the default factor may never be used.
  if (!replicas.is_set() && replicas.name.starts_with("default"))
    return findings.note(least, message + ", on topics that are created with no factor", raise);
  findings.warn(broker.place({least_key, replicas_key}), message,
                replicas.number() > 2 ? "set " + broker.line(least_key, replicas.number() - 1) : raise);
}

}  // namespace

extern const Rule min_isr_blocks_writes{
    .code = "DUR002",
    .summary = "one stopped broker blocks writes",
    .why =
        "A write with `acks=all` is refused while fewer replicas are in sync than `min.insync.replicas`. If that "
        "minimum is the replication factor, every restart of a broker is an outage. A mirror creates its topics with "
        "two replicas unless told otherwise, and does not copy a topic's own minimum.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        check_pair(broker, "min.insync.replicas", "default.replication.factor", findings);
        check_pair(broker, "transaction.state.log.min.isr", "transaction.state.log.replication.factor", findings);
        if (broker["offsets.topic.replication.factor"].number() != broker["default.replication.factor"].number()) {
          check_pair(broker, "min.insync.replicas", "offsets.topic.replication.factor", findings);
        }
      }
      for (const auto& mirror : setup.kafka.mirrors) {
        for (const auto* broker : setup.kafka.brokers_of(mirror.producer, Side::target)) {
          const auto least = (*broker)["min.insync.replicas"];
          const auto replicas = mirror.connector["replication.factor"];
          if (!blocks(least, replicas)) continue;
          findings.warn(replicas,
                        fmt::format("the copies get {}, and the target has {} ({}), so {}", replicas.text(),
                                    least.text(), least.where.text(), outcome(*broker, least, replicas)),
                        "set " + mirror.connector.line(replicas.name, least.number() + 1));
        }
      }
    }};

}  // namespace mirrorlab::check
