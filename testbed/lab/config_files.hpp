#pragma once

#include <map>
#include <string>
#include <vector>

#include "experiment/scenario.hpp"

// The configs that real programs get: the user's own lines, less all that could reach outside the lab.
namespace mirrorlab::lab {

using Properties = std::map<std::string, std::string>;

// In Java's format.
std::string properties_text(const Properties& properties);

// Leaves out addresses, security settings, plug-ins and placeholders. A key may start with one of `prefixes`.
Properties harmless(const settings::Entries& entries, const std::vector<std::string>& prefixes = {});

// The keys that bear on replication, and none of those that say who or where a broker is.
Properties broker_properties(const Cluster& cluster);
Properties topic_properties(const Topic& topic);

struct MirrorEnds {
  std::string source;  // The clusters' addresses.
  std::string target;
  std::string worker;  // The host of the worker.
};

// An mm2.properties for the mirror's one flow. Lines of the user's file keep their spelling, whether it works or not.
Properties mirror_properties(const Scenario& scenario, const MirrorSpec& mirror, const MirrorEnds& ends);

// Confines the mirror to the scenario's topics, and to its own topic for offsets.
void confine_mirror(const Scenario& scenario, const MirrorSpec& mirror, Properties& properties);

}  // namespace mirrorlab::lab
