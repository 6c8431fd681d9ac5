#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"
#include "testbed/check/wording.hpp"

namespace mirrorlab::check {

extern const Rule cdc_advice{
    .code = "TUN006",
    .summary = "IBM's advice is dated for this client",
    .why =
        "For `kafkaproducer.properties`, or with `--kind cdc`. IBM advises one request in flight to keep order, and "
        "retries times back-off as the outage that is survived. Idempotence keeps order with five in flight, and from "
        "client 3.7 the back-off doubles, so that the delivery timeout decides. The client's version is not in the "
        "file: give `--client`.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        if (producer.use != Producer::Use::cdc) continue;
        const auto in_flight = producer["max.in.flight.requests.per.connection"];
        if (in_flight.number() == 1 && producer["enable.idempotence"].is("true") && producer.version >= Version{1, 0}) {
          findings.note(producer.place(),
                        "idempotence already keeps order, so " + in_flight.text() +
                            " only limits each partition to one batch a round trip",
                        "set " + producer.line(in_flight.name, 5));
        }
        const auto deadline = producer["delivery.timeout.ms"];
        const double promised = producer["retries"].number() * producer["retry.backoff.ms"].number();
        if (promised < deadline.number() && producer.retry_waits() > deadline.number()) {
          findings.note(producer.place(),
                        fmt::format("retries times back-off gives {}, but this client doubles its waits, so the "
                                    "subscription ends only by {}",
                                    duration_text(promised), deadline.text()),
                        "set " + deadline.name + " above the longest outage to be survived");
        }
      }
    }};

}  // namespace mirrorlab::check
