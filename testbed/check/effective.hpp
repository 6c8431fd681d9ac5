#pragma once

#include <string>
#include <vector>

#include "base/error.hpp"

namespace mirrorlab::check {

// One value that a program really runs with.
struct EffectiveValue {
  std::string key;
  std::string value;   // Never a secret.
  Location where;      // Of the line that it came from, if one did.
  std::string source;  // That line's key, or else where it came from, as in "default".
};

struct Effective {
  std::string name;  // Unique in a report, as in "east->west.producer".
  std::vector<EffectiveValue> values;
};

}  // namespace mirrorlab::check
