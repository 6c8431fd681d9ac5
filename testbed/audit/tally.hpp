#pragma once

#include "base/histogram.hpp"
#include "testbed/audit/audit.hpp"

namespace mirrorlab::audit {

void set_latency(Tally& tally, const Histogram& latency);

// Leaves out what does not add up: latency, the peak of lag and its steadiness.
void add_part(Tally& sum, const Tally& part);

}  // namespace mirrorlab::audit
