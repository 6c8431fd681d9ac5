#pragma once

#include <optional>

#include "experiment/scenario.hpp"
#include "testbed/audit/audit.hpp"

namespace mirrorlab::figures {

// Warns of each pipeline whose recovery_time ends after the loads do. The result must have its metrics by then.
void warn_of_late_recovery(Result& result, const Scenario& scenario, std::optional<audit::FaultWindow> faults);

// Warns if a producer slept past a timeout once the loads had ended.
void warn_of_oversleeping(Result& result, const Scenario& scenario);

}  // namespace mirrorlab::figures
