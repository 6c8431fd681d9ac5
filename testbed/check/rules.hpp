#pragma once

#include <string_view>
#include <vector>

#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

struct NamedRule : Rule {
  std::string_view name;  // Of its file.
};

// In the order of their codes.
const std::vector<NamedRule>& rules();

// Null if no rule has that code.
const NamedRule* find_rule(std::string_view code);

}  // namespace mirrorlab::check
