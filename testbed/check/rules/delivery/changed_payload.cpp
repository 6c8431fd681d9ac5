#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule changed_payload{
    .code = "DUR017",
    .summary = "the copies are re-encoded",
    .why =
        "A mirror on a Connect cluster must pass keys and values on as bytes. With the worker's usual `JsonConverter`, "
        "each copy becomes a JSON string of Base64. A dedicated MirrorMaker 2 and Strimzi choose `ByteArrayConverter` "
        "themselves.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::changed_payload, findings);
      for (const auto& mirror : setup.kafka.mirrors) {
        if (mirror.has_worker_file || mirror.connector["value.converter"].is_set()) continue;
        findings.note(
            mirror.connector.place(),
            "the worker's converters apply, which re-encode the copies unless they are ByteArrayConverter",
            "set " +
                mirror.connector.line("value.converter", "org.apache.kafka.connect.converters.ByteArrayConverter") +
                ", and key.converter alike");
      }
    }};

}  // namespace mirrorlab::check
