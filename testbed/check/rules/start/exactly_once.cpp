#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule exactly_once{
    .code = "STA010",
    .summary = "exactly-once is only half set up",
    .why =
        "MirrorMaker 2 delivers exactly once from Kafka 3.5, if the target's workers have "
        "`exactly.once.source.support=enabled` and the task's consumer reads only committed records. A dedicated "
        "cluster also needs its internal REST server.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        const auto support = mirror.worker["exactly.once.source.support"];
        const auto demand = mirror.connector["exactly.once.support"];
        if (mirror.connector.version < Version{3, 5} && (support.is("enabled") || demand.is("required"))) {
          const auto& asked = demand.is("required") ? demand : support;
          findings.add(demand.is("required") ? Severity::error : Severity::warning, asked,
                       asked.text() +
                           " cannot be relied on: MirrorMaker 2 has exactly-once from Kafka 3.5, and this is " +
                           mirror.connector.version.text(),
                       "run the mirror on Kafka 3.5 or later, or expect duplicates after a failure");
          continue;
        }
        if (!support.is("enabled")) {
          if (demand.is("required") && support.known && mirror.has_worker_file) {
            findings.error(demand, "the connector is rejected: " + demand.text() + " needs the worker's support",
                           "set " + mirror.worker.line(support.name, "enabled"));
          }
          continue;
        }
        if (const auto isolation = mirror.consumer["isolation.level"]; isolation.is("read_uncommitted")) {
          findings.add(
              demand.is("required") ? Severity::error : Severity::warning, support,
              "with " + isolation.text() + ", the records of aborted transactions are copied as if they were committed",
              "set " + mirror.consumer.line(isolation.name, "read_committed"));
        }
        if (mirror.is_dedicated && !mirror.has_internal_rest) {
          findings.warn(support,
                        "exactly-once needs the nodes to reach their leader, and the internal REST server is off",
                        "set dedicated.mode.enable.internal.rest=true, and listeners");
        }
      }
    }};

}  // namespace mirrorlab::check
