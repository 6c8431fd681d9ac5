#pragma once

#include "testbed/lab/workers.hpp"

namespace mirrorlab::lab {

// Sets what Apache's own clients logged of their configs beside what Mirrorlab read from the same lines, as the table
// NAME.settings, and warns of each difference. This is what shows which spellings reach which client.
void add_logged_settings(Result& result, const Workers& workers);

}  // namespace mirrorlab::lab
