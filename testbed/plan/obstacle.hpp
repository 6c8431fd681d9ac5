#pragma once

#include "testbed/plan/search/search.hpp"

namespace mirrorlab::plan {

// The limit that forbids a plan. `plan` must have its results and shortfalls by then.
Bottleneck obstacle_of(const Plan& plan, Space& space, const Found& found);

}  // namespace mirrorlab::plan
