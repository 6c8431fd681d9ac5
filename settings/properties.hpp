#pragma once

#include <string>
#include <string_view>

#include "settings/setting.hpp"

namespace mirrorlab::settings {

// Reads a file's bytes as Java's Properties.load does, and warns where that is not what the writer meant.
Entries read_properties(std::string_view bytes, const std::string& file, Warnings& warnings);

}  // namespace mirrorlab::settings
