#pragma once

#include <string_view>

#include "experiment/reader/node.hpp"

namespace mirrorlab::reader {

// Applies one "path=value". Whether the key and value make sense is found when the tree is read.
void apply_override(Node& root, std::string_view setting);

// The keys that lead from the root to what `path` names. Throws InputError.
std::vector<std::string> steps_of(const Node& root, std::string_view path, const Location& where);

}  // namespace mirrorlab::reader
