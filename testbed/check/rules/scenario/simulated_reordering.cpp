#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule simulated_reordering{
    .code = codes::reordered,
    .summary = "records are reordered",
    .why = "In a run of `--scenario`, a record first reaches the target after a later one of its partition."};

}  // namespace mirrorlab::check
