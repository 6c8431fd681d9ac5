#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule slow_replication{
    .code = "TUN004",
    .summary = "every acks=all write waits for a fuller fetch",
    .why =
        "With `replica.fetch.min.bytes` above 1, a leader holds its followers' fetches until that much has arrived or "
        "`replica.fetch.wait.max.ms` has passed, and no write is committed before they have it. At the default of 1, "
        "the wait adds no latency.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& broker : setup.kafka.brokers) {
        const auto least = broker["replica.fetch.min.bytes"];
        const auto wait = broker["replica.fetch.wait.max.ms"];
        // No batch is smaller than its header.
        constexpr double batch_header = 61;
        if (!(least.number() > batch_header && wait.number() > 10)) continue;
        findings.warn(least, "when traffic is light, " + least.text() + " delays each commit by up to " + wait.text(),
                      "set " + broker.line(least.name, 1));
      }
    }};

}  // namespace mirrorlab::check
