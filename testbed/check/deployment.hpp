#pragma once

#include "experiment/source.hpp"
#include "testbed/check/request.hpp"

namespace mirrorlab::check {

// The request, with the workers, cores, heap and partitions that its mirror has in the scenario, where no option gives
// them. Unchanged unless the files bear on just one mirror there.
Request sized_by(const ScenarioSource& scenario, Request request);

}  // namespace mirrorlab::check
