#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule simulated_failure{.code = codes::failed,
                                    .summary = "a task or subscription fails",
                                    .why =
                                        "In a run of `--scenario`, an error ends a task, a subscription or a worker. "
                                        "It is only a warning if something restarts it and every record arrives."};

}  // namespace mirrorlab::check
