#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule battery_not_run{
    .code = codes::not_simulated,
    .summary = "a file could not be simulated",
    .why =
        "An error if the files cannot run in the scenario at all, as when a placeholder hides a value that the model "
        "needs. A note for a file that nothing in the scenario reads."};

}  // namespace mirrorlab::check
