#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule unsecured_producer{
    .code = "STA013",
    .summary = "the data producer lacks the worker's security",
    .why =
        "A Connect worker hands its address to the producers of its tasks, but not its security settings: those need "
        "the prefix `producer.`. The connector's `target.cluster.` keys do not reach that producer either. It then "
        "retries for ever, and the task shows RUNNING.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        const auto protocol = mirror.worker["security.protocol"];
        const bool has_its_own =
            mirror.producer["security.protocol"].is_set() || mirror.producer["bootstrap.servers"].is_set();
        if (mirror.is_dedicated || !protocol.is_set() || !protocol.known || protocol.is("PLAINTEXT") || has_its_own)
          continue;
        findings.warn(protocol,
                      "the worker connects with " + protocol.text() + ", but the producer of " + mirror.name +
                          " goes to the same address in plain text",
                      "add " + line_in(Syntax::properties, "producer.security.protocol", protocol.value) +
                          ", and the ssl. and sasl. keys with that prefix too");
      }
    }};

}  // namespace mirrorlab::check
