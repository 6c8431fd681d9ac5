#include "testbed/check/rule.hpp"
#include "testbed/check/setup/files.hpp"
#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule unchecked_file{
    .code = "FIL002",
    .summary = "the file is not checked, or only in part",
    .why =
        "It sets nothing, or is a file of Kafka Streams, Log4j or ZooKeeper, which a pattern such as "
        "`config/*.properties` takes in. "
        "Of a connector that is no part of a mirror, such as Debezium, only `tasks.max`, `errors.tolerance` and the "
        "`producer.override.` keys are checked.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& file : setup.files.files) {
        if (file.kind != settings::FileKind::other) continue;
        findings.note(
            {{file.name}}, "this file sets nothing, or belongs to Kafka Streams, Log4j or ZooKeeper",
            "check that it is the right file, and that its lines are not all comments; --kind has it checked anyway");
      }
      for (const auto& connector : setup.kafka.other_connectors) {
        findings.note(connector, "this connector is no part of a mirror, so its own keys are not checked",
                      "have Connect validate them, by PUT /connector-plugins/CLASS/config/validate");
      }
    }};

}  // namespace mirrorlab::check
