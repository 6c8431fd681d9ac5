#pragma once

#include <string_view>

#include "experiment/reader/node.hpp"

namespace mirrorlab::reader {

// Applies one "path=value". Whether the key and value make sense is found when the tree is read.
void apply_override(Node& root, std::string_view setting);

}  // namespace mirrorlab::reader
