#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule overridden_key{
    .code = "KEY005",
    .summary = "another line wins",
    .why =
        "The same key stands twice, or another spelling outranks this one, or MirrorMaker 2 forces the value. "
        "`A.consumer.X` beats `A->B.consumer.X`, and `log.retention.ms` beats `log.retention.hours`.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::overridden, findings); }};

}  // namespace mirrorlab::check
