#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {

extern const Rule task_gives_up{
    .code = "DUR011",
    .summary = "an outage fails the task for good",
    .why =
        "Connect lets a task's producer wait almost for ever, so that an outage only delays it. With a finite "
        "`delivery.timeout.ms` or `max.block.ms`, a longer outage fails the task, and nothing in Kafka restarts a "
        "failed task.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        if (producer.use != Producer::Use::connect) continue;
        for (const auto* key : {"delivery.timeout.ms", "max.block.ms"}) {
          const auto limit = producer[key];
          if (!limit.is_set() || !(limit.number() < 86'400'000) || setup.kafka.has_fault_at(limit)) continue;
          findings.add(producer.restarts ? Severity::note : Severity::warning, limit,
                       "with " + limit.text() + ", an outage of the target longer than " +
                           duration_text(limit.number()) + " fails the task" +
                           (producer.restarts ? ", whose restart sends again all that it had not committed"
                                              : ", and nothing restarts it"),
                       "remove the line, so that the task waits");
        }
      }
    }};

}  // namespace mirrorlab::check
