#pragma once

#include "testbed/plan/files/draft.hpp"
#include "testbed/plan/files/origin.hpp"

namespace mirrorlab::plan {

// The last map that has this key at or before this line of the original file. With no key, the root.
struct Landmark {
  std::string key;
  int line = 0;
};

// Sets one value in YAML or JSON, and leaves every other byte alone. False, with the draft as it was, if that cannot be
// done without changing something else, as when an alias shares the value.
bool set_in_tree(Draft& draft, const Landmark& start, const Steps& steps, const std::string& value);

}  // namespace mirrorlab::plan
