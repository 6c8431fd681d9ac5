#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule timer_order{
    .code = "STA003",
    .summary = "two times are in the wrong order",
    .why =
        "A Java producer needs `delivery.timeout.ms` of at least `linger.ms` plus `request.timeout.ms`. A broker needs "
        "`replica.fetch.wait.max.ms` of at most `replica.lag.time.max.ms` and `replica.socket.timeout.ms`. A heartbeat "
        "must be shorter than its session.",
    .check = [](const Setup& setup, Findings& findings) { setup.kafka.relay(settings::Flaw::timer_order, findings); }};

}  // namespace mirrorlab::check
