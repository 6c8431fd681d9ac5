#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace mirrorlab::settings {

// One key and value as a user wrote them, in a file, inline in a scenario or with --set.
struct Entry {
  std::string key;
  std::string value;
  Location where;
};

// In rising precedence: of two with one key, the later wins.
using Entries = std::vector<Entry>;

using Warnings = std::vector<Diagnostic>;

// Who set each key of a config, by the real system's plain name for it. A key at its default is absent, and the
// entry's own `key` is the user's spelling, prefix included. Secrets are left out.
using Origins = std::map<std::string, Entry, std::less<>>;

}  // namespace mirrorlab::settings
