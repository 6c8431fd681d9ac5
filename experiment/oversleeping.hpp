#pragma once

#include <string>
#include <string_view>

#include "base/units.hpp"
#include "experiment/result.hpp"

// A Java producer that no record wakes sleeps past a request's timeout. After the loads have ended, that may say more
// of the scenario's `duration` than of the pipeline.
namespace mirrorlab {

constexpr std::string_view oversleeping_event = "timeout_overslept";

// The last such event after `loads_end`, or null.
const RunEvent* last_oversleeping(const Result& result, Duration loads_end);

// The override that keeps the loads on until then.
std::string duration_until(const RunEvent& event);

}  // namespace mirrorlab
