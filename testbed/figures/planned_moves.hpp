#pragma once

#include "experiment/result.hpp"
#include "experiment/scenario.hpp"

namespace mirrorlab::figures {

// Warns of each pipeline whose rpo_max is less than a planned move of its target's leaders can stall it on real Kafka,
// where a race decides. The result must have its metrics by then.
void warn_of_planned_moves(Result& result, const Scenario& scenario);

}  // namespace mirrorlab::figures
