#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule idempotence_conflict{
    .code = "STA002",
    .summary = "idempotence cannot go with this setting",
    .why =
        "Idempotence needs `acks=all`, at least one retry, and at most five requests in flight. A producer that asks "
        "for it, or for transactions, and contradicts that does not start.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::idempotence_conflict, findings);
    }};

}  // namespace mirrorlab::check
