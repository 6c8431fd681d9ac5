#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule simulated_loss{
    .code = codes::lost,
    .summary = "records are lost",
    .why = "In a run of `--scenario`, records that the source took in can no longer reach the target."};

}  // namespace mirrorlab::check
