#pragma once

#include <string_view>
#include <vector>

#include "experiment/reader/values.hpp"

// The names that a scenario gives to things.
namespace mirrorlab::reader {

const Words& top_level_keys();

// The top-level keys whose members share one space of names: links, clusters and so on.
const Words& named_sections();

// Whether this top-level key holds a map, so that a path may go on after it.
bool is_section(std::string_view key);

// The members of a top-level map, if the scenario has it.
std::vector<const Node*> things_in(const Node& root, std::string_view section);

// Every site that anything names, once each.
Words site_names(const Node& root);

// Throws unless each name is unique and can stand in a path.
void check_names(const Node& root);

}  // namespace mirrorlab::reader
