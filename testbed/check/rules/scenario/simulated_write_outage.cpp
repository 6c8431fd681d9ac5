#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule simulated_write_outage{
    .code = codes::unwritable,
    .summary = "one broker down blocks writes",
    .why =
        "In a run of `--scenario`, some partition is leaderless or below `min.insync.replicas` for at least half of "
        "the time that one broker is away."};

}  // namespace mirrorlab::check
