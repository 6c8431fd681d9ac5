#pragma once

#include "testbed/plan/estimate/demand.hpp"

// The linear algebra, and the only user of Eigen here.
namespace mirrorlab::plan {

// The share of each resource's time that the lanes take at these rates.
std::vector<double> usage_of(const Demand& demand, const std::vector<double>& rates);

// What gets through of `offered`, when the lanes share each resource max-min fairly.
State share_out(const Demand& demand, const Layout& layout, const std::vector<double>& offered);

}  // namespace mirrorlab::plan
