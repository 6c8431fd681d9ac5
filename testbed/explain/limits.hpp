#pragma once

#include <string>
#include <vector>

#include "experiment/scenario.hpp"

namespace mirrorlab::explain {

// What the simulation of this scenario leaves out, or has not been held against.
std::vector<std::string> not_modelled(const Scenario& scenario);

// Warnings, where one of those omissions is known to change the outcome of just such a scenario.
std::vector<std::string> beyond_the_model(const Scenario& scenario);

}  // namespace mirrorlab::explain
