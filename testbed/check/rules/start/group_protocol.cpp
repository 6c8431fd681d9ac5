#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule group_protocol{
    .code = "STA015",
    .summary = "the key does not go with the group protocol",
    .why =
        "With `group.protocol=consumer`, the brokers own the session timeout, the heartbeat interval and the "
        "assignment. From Kafka 4.0, a Java consumer that sets one of them refuses to start.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& consumer : setup.kafka.consumers) {
        const auto protocol = consumer["group.protocol"];
        if (!consumer.is_java || consumer.version < Version{4, 0} || !protocol.is("consumer")) continue;
        for (const auto* key : {"session.timeout.ms", "heartbeat.interval.ms", "partition.assignment.strategy"}) {
          const auto setting = consumer[key];
          if (!setting.is_set() || setting.value.empty()) continue;
          findings.error(setting,
                         "the consumer does not start: " + setting.key + " cannot be set with " + protocol.text(),
                         "remove it, or set " + consumer.line(protocol.name, "classic"));
        }
      }
    }};

}  // namespace mirrorlab::check
