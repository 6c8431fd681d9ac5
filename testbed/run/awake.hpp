#pragma once

#include "testbed/run/runner.hpp"

namespace mirrorlab {

// For a verdict on a pipeline whose real load never ends. If a producer overslept a timeout after the loads had ended,
// `source` gets a longer `duration` and is run again. The first warning then says so.
Result run_awake(Runner& runner, ScenarioSource& source, const Runner::Progress& progress = {});

}  // namespace mirrorlab
