#pragma once

#include "testbed/plan/search/placement.hpp"

// What a plan leaves at risk.
namespace mirrorlab::plan {

// `failure` is that of the scenario as it stands.
void add_cautions(Plan& plan, const Scenario& planned, const Scenario& before, const Failure& failure);

// As in "it fails ...", for a failure that has moves.
std::string circumstances_of(const Failure& failure);

}  // namespace mirrorlab::plan
