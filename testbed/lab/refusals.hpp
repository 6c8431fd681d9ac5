#pragma once

#include <string>
#include <vector>

#include "experiment/scenario.hpp"
#include "testbed/lab/options.hpp"

namespace mirrorlab::lab {

struct Machine {
  int cores = 0;
  Bytes rmem_max = 0;
  Bytes wmem_max = 0;
  bool has_syn_linear_timeouts = false;
};

Machine this_machine();

// Throws one InputError that names all that the lab cannot produce. Returns warnings of where the machine merely
// differs from the scenario's hardware.
std::vector<std::string> check_feasible(const Scenario& scenario, const Options& options, const Machine& machine);

}  // namespace mirrorlab::lab
