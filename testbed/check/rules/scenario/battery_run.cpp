#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule battery_run{
    .code = codes::simulated,
    .summary = "what was simulated",
    .why =
        "Lists the runs of `--scenario`, and anything that had to be bent to fit the files into the scenario. A fault "
        "that is listed here, and in no other finding, was survived."};

}  // namespace mirrorlab::check
