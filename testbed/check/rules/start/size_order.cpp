#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule size_order{
    .code = "STA004",
    .summary = "two sizes are in the wrong order",
    .why =
        "A batch must fit the producer's buffer, librdkafka's fetch must hold its largest record, and a broker's "
        "request queue must hold its largest request.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::size_order, findings);
      for (const auto& broker : setup.kafka.brokers) {
        const auto queue = broker["queued.max.request.bytes"];
        const auto request = broker["socket.request.max.bytes"];
        if (queue.number() > 0 && queue.number() < request.number()) {
          findings.error(queue, "the broker does not start: " + queue.text() + " is less than " + request.text(),
                         "set " + broker.line(queue.name, request.number()));
        }
      }
    }};

}  // namespace mirrorlab::check
