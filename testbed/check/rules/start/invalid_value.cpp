#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule invalid_value{
    .code = "STA001",
    .summary = "the value is not valid",
    .why =
        "Kafka takes plain decimal numbers with no unit, `true` or `false`, and the listed words of a choice. Quotes "
        "are ordinary characters. One bad value keeps the whole broker, client or connector from starting, or from "
        "working. A "
        "placeholder is not checked.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::bad_value, findings); }};

}  // namespace mirrorlab::check
