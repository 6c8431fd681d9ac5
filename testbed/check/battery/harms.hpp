#pragma once

#include "testbed/check/battery/staging.hpp"
#include "testbed/check/battery/trials.hpp"

namespace mirrorlab::check {

// One finding for each harm that a pipeline or a cluster came to, with every trial that did it. The calm trial is
// first.
std::vector<Finding> harms_in(const Staging& staging, const std::vector<Trial>& trials);

}  // namespace mirrorlab::check
