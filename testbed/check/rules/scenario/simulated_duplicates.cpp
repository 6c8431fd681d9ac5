#include "testbed/check/battery/codes.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

extern const Rule simulated_duplicates{.code = codes::duplicated,
                                       .summary = "records are repeated",
                                       .why =
                                           "In a run of `--scenario`, the target gets some records twice. "
                                           "At-least-once delivery allows that, so this only says how many to expect."};

}  // namespace mirrorlab::check
