#pragma once

#include "testbed/calibrate/calibration.hpp"
#include "testbed/report/page.hpp"

namespace mirrorlab::calibrate {

// The costs with their intervals, and each measurement beside its prediction.
void summarise(report::Page& page, const Calibration& calibration);

}  // namespace mirrorlab::calibrate
