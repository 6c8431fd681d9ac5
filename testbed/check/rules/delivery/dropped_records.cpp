#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule dropped_records{
    .code = "DUR007",
    .summary = "failed records are dropped",
    .why =
        "From Kafka 3.2, `errors.tolerance=all` also covers a send that fails for good, as for a record that is too "
        "large or a topic that is not authorised. The record is logged and its offset committed. A source connector "
        "has no dead-letter topic. It also covers all that is in the producer of a task which does not stop within "
        "`task.shutdown.graceful.timeout.ms`, as when it is behind or its target is out of reach.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& connector : setup.kafka.connectors) {
        const auto tolerance = connector["errors.tolerance"];
        if (!tolerance.is("all") || connector.version < Version{3, 2}) continue;
        findings.warn(tolerance,
                      "with " + tolerance.text() +
                          ", a record that cannot be sent is dropped for good, and the task still shows RUNNING",
                      "set " + connector.line(tolerance.name, "none") + ", and alert on failed tasks");
      }
    }};

}  // namespace mirrorlab::check
