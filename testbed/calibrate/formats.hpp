#pragma once

#include <string>

#include "testbed/calibrate/calibration.hpp"

namespace mirrorlab::calibrate {

// The YAML that `costs: {preset: FILE}` loads.
std::string preset_of(const Calibration& calibration);

// One object on one line. `file` is where the preset was written, or empty.
std::string json_of(const Calibration& calibration, const std::string& file);

}  // namespace mirrorlab::calibrate
