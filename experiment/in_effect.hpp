#pragma once

#include <vector>

#include "experiment/scenario.hpp"
#include "settings/listing.hpp"

namespace mirrorlab {

// What a run of this scenario uses: its set-up, then each pipeline's and cluster's settings. It holds no secret.
std::vector<settings::Listing> settings_in_effect(const Scenario& scenario);

}  // namespace mirrorlab
