#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule reordering{
    .code = "DUR006",
    .summary = "a retry can reorder records",
    .why =
        "With retries, no idempotence and several requests in flight, a later batch can be stored while an earlier one "
        "waits to be sent again. Connect turns idempotence off and allows one request, so raising only that limit "
        "gives up order. librdkafka reorders even with one, since its next request is already built. Idempotence keeps "
        "order with up to five.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& producer : setup.kafka.producers) {
        const auto idempotence = producer["enable.idempotence"];
        const auto in_flight = producer["max.in.flight.requests.per.connection"];
        const bool retries = producer["retries"].number() > 0 && !producer["acks"].is("0");
        if (!idempotence.is("false") || !retries || !(in_flight.number() > (producer.is_java ? 1 : 0))) continue;
        const auto place = producer.place({in_flight.name, idempotence.name, "retries"});
        auto fix = "set " + producer.line(idempotence.name, "true");
        if (in_flight.is_set() && in_flight.number() > 5) fix += " and " + producer.line(in_flight.name, 5);
        if (producer["acks"].is_set() && producer["acks"].is("1")) fix += " and " + producer.line("acks", "all");
        findings.add(place.key.empty() ? Severity::note : Severity::warning, place,
                     "with " + in_flight.text() + " and " + idempotence.text() +
                         ", a batch that is sent again lands after later ones",
                     fix);
      }
    }};

}  // namespace mirrorlab::check
