#pragma once

#include <string>
#include <vector>

#include "tests/fuzz/target.hpp"

// What the fuzzers start from. It is gathered from the source tree as they start, so no corpus is kept or grows stale.
namespace mirrorlab::fuzz {

// Of the project's data files, its fixtures, its manual's examples and its tests' strings, those that bear the marker.
std::vector<std::string> seeds_of(const Target& target);

// The keys and other words that the readers' source spells, in its order, so that neighbours are of a kind.
std::vector<std::string> words_of_readers();

}  // namespace mirrorlab::fuzz
