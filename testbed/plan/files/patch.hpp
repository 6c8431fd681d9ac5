#pragma once

#include "experiment/reader/node.hpp"
#include "testbed/plan/plan.hpp"

namespace mirrorlab::plan {

// The scenario's YAML with its overrides.
reader::Node tree_of(const ScenarioSource& source);

struct Patched {
  Patch patch;
  ScenarioSource source;  // As the user has it after doing what the patch says.
};

// `source` holds all its files. Each change goes where it takes effect; with `scenario_only`, into no config file.
Patched patch_for(const ScenarioSource& source, const std::vector<Change>& changes, bool scenario_only);

}  // namespace mirrorlab::plan
