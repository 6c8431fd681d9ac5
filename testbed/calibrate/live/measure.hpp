#pragma once

#include <string>

#include "testbed/calibrate/measurement.hpp"
#include "testbed/lab/lab.hpp"

namespace mirrorlab::calibrate {

struct LiveOptions {
  lab::Options lab;
  std::string own_program;  // The `mirrorlab` whose `replicate` is measured.
  int rounds = 3;           // Each trial's figures are summed over them.
};

// Runs the trials on real Kafka. Throws and takes over signals as lab::run does.
Measurements measure(const LiveOptions& options, const lab::Progress& progress);

}  // namespace mirrorlab::calibrate
