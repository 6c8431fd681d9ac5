#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule idempotence_off{
    .code = "DUR005",
    .summary = "a retry can duplicate records",
    .why =
        "Without idempotence, a batch whose acknowledgement was lost is stored again. One request in flight does not "
        "prevent that. From Kafka 3.0 the Java producer is idempotent by default, but silently gives that up for "
        "`acks` below `all`, `retries=0` or more than five requests in flight.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::idempotence_off, findings);
      for (const auto& producer : setup.kafka.producers) {
        const auto idempotence = producer["enable.idempotence"];
        // Connect's producer is not idempotent unless asked, and its readers must expect duplicates anyway.
        if (producer.use == Producer::Use::connect || idempotence.source == Setting::Source::derived) continue;
        if (!idempotence.is("false") || !(producer["retries"].number() > 0) || producer["acks"].is("0")) continue;
        const bool matters = idempotence.is_set() || producer.use == Producer::Use::cdc;
        findings.add(matters ? Severity::warning : Severity::note, idempotence,
                     "with " + idempotence.text() + ", a batch whose acknowledgement is lost is stored twice",
                     "set " + producer.line(idempotence.name, "true"));
      }
    }};

}  // namespace mirrorlab::check
