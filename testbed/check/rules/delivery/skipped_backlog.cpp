#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule skipped_backlog{
    .code = "DUR015",
    .summary = "the mirror skips records",
    .why =
        "With `auto.offset.reset=latest`, a task with no saved offset leaves out all that a partition already holds, "
        "as on a topic that was found minutes after it was made. A task that retention overtakes jumps to the end, and "
        "skips the whole retained backlog.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        const auto reset = mirror.consumer["auto.offset.reset"];
        if (!reset.is("latest")) continue;
        findings.warn(reset,
                      "with " + reset.text() +
                          ", what is written to a new topic or partition before the mirror finds it is never copied",
                      "set " + mirror.consumer.line(reset.name, "earliest") + " once the first start is past");
      }
    }};

}  // namespace mirrorlab::check
