#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule simulated_overload{
    .code = codes::behind,
    .summary = "the load is not carried",
    .why = "With no fault at all, lag grows under the loads of `--scenario`. The finding names the bottleneck."};

}  // namespace mirrorlab::check
