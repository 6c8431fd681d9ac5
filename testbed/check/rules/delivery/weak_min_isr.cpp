#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule weak_min_isr{
    .code = "DUR003",
    .summary = "a write can be confirmed by one replica",
    .why =
        "`acks=all` waits for the replicas that are in sync, however few. With a minimum of 1, a leader whose "
        "followers have fallen behind confirms writes alone, and takes them with it if it fails.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        const auto least = broker["min.insync.replicas"];
        const auto replicas = broker["default.replication.factor"];
        if (least.number() != 1 || !(replicas.number() >= 3)) continue;
        findings.add(least.is_set() ? Severity::warning : Severity::note, least,
                     "with " + least.text() +
                         ", acks=all is satisfied by the leader alone once its followers lag, in spite of " +
                         replicas.text(),
                     "set " + broker.line(least.name, 2));
      }
    }};

}  // namespace mirrorlab::check
