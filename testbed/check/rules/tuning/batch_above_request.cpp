#include <cmath>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule batch_above_request{
    .code = "TUN003",
    .summary = "a batch is larger than a request",
    .why =
        "The SRM guide says that `max.request.size` caps a batch. The Java producer checks only single records against "
        "it, and sends a larger batch alone, which the broker refuses if it is above its own limit. librdkafka does "
        "cut its batches to `message.max.bytes`.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        const auto batch = producer["batch.size"];
        const auto request = producer[producer.is_java ? "max.request.size" : "message.max.bytes"];
        if (!batch.is_set() || !(batch.number() > request.number())) continue;
        findings.warn(batch,
                      batch.text() + (producer.is_java ? " is not capped by " + request.text() +
                                                             ": a full batch is sent alone, and a broker refuses it "
                                                             "above its message.max.bytes, about 1 MB by default"
                                                       : " is cut to " + request.text()),
                      "set " + producer.line(batch.name, std::floor(request.number() / 2)) + ", or raise " +
                          request.name + " and the broker's limit");
      }
    }};

}  // namespace mirrorlab::check
