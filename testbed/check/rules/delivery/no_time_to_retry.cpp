#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule no_time_to_retry{
    .code = "DUR010",
    .summary = "one silent request uses all the time",
    .why =
        "A leader that hangs or is cut off answers nothing, and the client waits out its request timeout before it "
        "asks for another. If the delivery timeout is no longer than that, the batch expires with no second attempt, "
        "however soon a new leader was there. In librdkafka that wait is `socket.timeout.ms`.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        const auto delivery = producer["delivery.timeout.ms"];
        const auto request = producer[producer.is_java ? "request.timeout.ms" : "socket.timeout.ms"];
        const double spare = delivery.number() - request.number() - producer["linger.ms"].number();
        const auto place = producer.place({delivery.name, request.name});
        // Connect before 3.0 makes both endless.
        if (!(spare < 1000 && delivery.number() > 0 && delivery.number() < 2e9) || setup.kafka.has_fault_at(place))
          continue;
        findings.add(producer.is_java ? Severity::warning : Severity::note, place,
                     delivery.text() + " leaves no time for a second attempt after " + request.text(),
                     "set " + producer.line(delivery.name, 3 * request.number()) + ", or shorten " + request.name);
      }
    }};

}  // namespace mirrorlab::check
