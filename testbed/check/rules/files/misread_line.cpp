#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule misread_line{
    .code = "FIL005",
    .summary = "Java reads the line differently",
    .why =
        "A blank beside `->` ends the key, so `A -> B.enabled` sets a key called `A`. A single backslash before an "
        "ordinary character vanishes, so the pattern `orders\\.eu` loses its escape and `\\d+` becomes `d+`. A "
        "no-break space is not a blank to Java.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::misread, findings); }};

}  // namespace mirrorlab::check
