#pragma once

#include <string>
#include <string_view>

#include "settings/formats/node.hpp"
#include "settings/remarks.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::settings {

// Numbers and booleans become text, and of a repeated key the last counts, as for Connect. A ${placeholder} may stand
// without quotes. Throws InputError.
Node parse_json(std::string_view bytes, const std::string& file, Remarks remarks);

// With its quotes. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(std::string_view text);

}  // namespace mirrorlab::settings
