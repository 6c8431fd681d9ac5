#pragma once

#include "experiment/result.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab::figures {

// Warns of each pipeline that resent batches without idempotence and happened to write none twice. The result must have
// its metrics by then.
void warn_of_chance_duplicates(Result& result, const Scenario& scenario);

}  // namespace mirrorlab::figures
