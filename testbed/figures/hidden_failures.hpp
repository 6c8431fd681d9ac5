#pragma once

#include "experiment/result.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab::figures {

// Warns of each mirror that had a send fail and a commit's write outlast its timeout, since the one can then hide the
// other.
void warn_of_hidden_failures(Result& result, const Scenario& scenario);

}  // namespace mirrorlab::figures
