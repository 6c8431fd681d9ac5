#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {

extern const Rule untuned_mirror{
    .code = "TUN001",
    .summary = "the mirror runs at defaults that limit it",
    .why =
        "`tasks.max` is 1 unless set. Connect allows one request in flight, and a request carries one batch of each "
        "partition, so a partition moves at most `batch.size` in each round trip to the target. The SRM guide advises "
        "on tasks and batches, but mentions neither that limit nor `linger.ms`.",
    .check = [](const Setup& setup, Findings& findings) {
      // Flows that share a file share the message, and so the finding.
      const std::string others = setup.kafka.mirrors.size() > 1 ? "; likewise for any other flow" : "";
      for (const auto& mirror : setup.kafka.mirrors) {
        const auto tasks = mirror.connector["tasks.max"];
        if (!tasks.is_set()) {
          findings.note(tasks, "with " + tasks.text() + ", one thread copies all of a flow's partitions",
                        "set " + mirror.connector.line(tasks.name, 8) +
                            ", or as many as there are cores and partitions for" + others);
        }
        const auto batch = mirror.producer["batch.size"];
        const auto in_flight = mirror.producer["max.in.flight.requests.per.connection"];
        if (batch.is_set() || in_flight.is_set()) continue;
        findings.note(
            batch,
            fmt::format("with {} and one request in flight, a partition moves at most {}/s if the target is 50 ms away",
                        batch.text(), size_text(batch.number() / 0.05)),
            "run the mirror beside the target, or set " + mirror.producer.line(batch.name, 262'144) + others);
      }
    }};

}  // namespace mirrorlab::check
