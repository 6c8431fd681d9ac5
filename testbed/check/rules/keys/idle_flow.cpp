#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule idle_flow{
    .code = "KEY006",
    .summary = "the flow does not run",
    .why =
        "A flow of a dedicated MirrorMaker 2 copies nothing until `A->B.enabled` is `true`. The process still starts, "
        "and sends heartbeats, so it looks healthy. The same goes for a connector that is paused or stopped.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::idle_flow, findings); }};

}  // namespace mirrorlab::check
