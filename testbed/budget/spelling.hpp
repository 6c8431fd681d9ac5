#pragma once

#include <string>
#include <string_view>

#include "base/units.hpp"
#include "experiment/override_path.hpp"

// Values and paths as a scenario and its overrides spell them.
namespace mirrorlab::budget {

inline std::string yaml_text(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text) quoted.append(letter == '\'' ? 2 : 1, letter);
  return quoted + "'";
}

inline std::string yaml_time(Duration time) { return std::to_string(time / 1us) + " us"; }

using mirrorlab::path_to;

}  // namespace mirrorlab::budget
