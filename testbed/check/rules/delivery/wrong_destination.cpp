#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule wrong_destination{
    .code = "DUR018",
    .summary = "the copies go to the worker's cluster",
    .why =
        "On a Connect cluster, a task's producer writes to the worker's `bootstrap.servers`. "
        "`target.cluster.bootstrap.servers` only says where topics are created.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::misdirected, findings); }};

}  // namespace mirrorlab::check
