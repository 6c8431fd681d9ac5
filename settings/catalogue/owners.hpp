#pragma once

#include <optional>
#include <string_view>

namespace mirrorlab::settings {

// Whose key this is, as in "the Java consumer", for one that was given to a program that does not know it.
std::optional<std::string_view> real_owner(std::string_view key);

}  // namespace mirrorlab::settings
