#pragma once

#include <string>
#include <string_view>

namespace mirrorlab::settings {

// A text file as UTF-8 with no byte-order mark and plain newlines. Throws InputError if it is not text.
std::string plain_text(std::string_view bytes, const std::string& file);

}  // namespace mirrorlab::settings
