#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "experiment/source.hpp"
#include "testbed/check/finding.hpp"
#include "testbed/check/request.hpp"

namespace mirrorlab::check {

// A scenario with a user's files in it, and with no faults or expectations.
struct Staging {
  ScenarioSource source;             // Holds all its files.
  std::optional<Scenario> scenario;  // Empty if the files cannot run in it.
  std::vector<int> pipelines;        // Those that the files bear on.
  std::string first_file;
  std::map<std::string, std::string> file_of;      // By the name of a pipeline or cluster, its last given file.
  std::map<std::string, std::string> given_names;  // Of each file, by its path in `source`.
  std::vector<std::string> liberties;              // A sentence for each thing that was bent to make them run.
  std::vector<Finding> obstacles;
};

// Throws InputError if the scenario is bad by itself, or has no place for any of the files.
Staging stage(ScenarioSource source, const Request& request);

// Those that it reads from and writes to.
std::vector<int> clusters_of(const Pipeline& pipeline);

}  // namespace mirrorlab::check
