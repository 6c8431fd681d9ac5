#pragma once

#include <string_view>

namespace mirrorlab::settings {

// Whether a key, a value or a whole line has a word in it that goes with passwords and keys.
bool mentions_secret(std::string_view text);

}  // namespace mirrorlab::settings
