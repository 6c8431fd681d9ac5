#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {

extern const Rule several_workers{
    .code = "DUR020",
    .summary = "a second worker helps less than it seems to",
    .why =
        "A lost worker's tasks stay unassigned for `scheduled.rebalance.max.delay.ms`, five minutes by default, while "
        "the others stand by. The nodes of a dedicated MirrorMaker 2 can hand new tasks to their leader only through "
        "the internal REST server, from Kafka 3.5. The number of workers comes from Strimzi's `replicas`, `--workers` "
        "or the scenario.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        if (!(mirror.workers.value > 1)) continue;
        const auto delay = mirror.worker["scheduled.rebalance.max.delay.ms"];
        if (!delay.is_set())
          findings.note(delay,
                        "with " + delay.text() + ", a lost worker's partitions are not copied for " +
                            duration_text(delay.number()),
                        "set " + mirror.worker.line(delay.name, 30'000) +
                            ", or to about the time that a worker takes to restart");
        if (mirror.is_dedicated && !mirror.is_srm && !mirror.has_internal_rest) {
          findings.warn(mirror.connector.place(),
                        "several nodes run this file with no internal REST server, so new topics and partitions may "
                        "never be picked up",
                        mirror.worker.version >= Version{3, 5}
                            ? "set dedicated.mode.enable.internal.rest=true, and listeners"
                            : "run one node, or move to Kafka 3.5 or later");
        }
      }
    }};

}  // namespace mirrorlab::check
