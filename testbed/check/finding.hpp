#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

namespace mirrorlab::check {

// An error stops the real system, or a part of it. A warning is a line that does not do what it seems to, or a risk
// that few would take on purpose. A note is advice, or depends on what the files do not say.
enum class Severity { note, warning, error };

std::string_view name_of(Severity severity);

// Of the finding for a file that could not be checked at all.
inline constexpr std::string_view unreadable_code = "FIL001";

// No part of one may quote a secret.
struct Finding {
  std::string code;
  Severity severity = Severity::warning;
  Location where;
  std::string key;  // As the file spells it. Empty if no one key is at fault.
  std::string message;
  std::string fix;  // In the file's own syntax.

  bool operator==(const Finding&) const = default;
};

}  // namespace mirrorlab::check
