#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule simulated_stall{
    .code = codes::stalled,
    .summary = "copying stops for long after a fault",
    .why =
        "In a run of `--scenario`, records wait over a minute longer than the outage lasted. It is an error if some "
        "still wait 15 minutes after the loads have stopped."};

}  // namespace mirrorlab::check
