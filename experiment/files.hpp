#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"

// Users' config files, within their limits. Each function throws InputError.
namespace mirrorlab {

// As read_file(), with require_few_lines().
std::string read_config_file(const std::string& path, const Location& named_at);

// Before a file is parsed, since a short line takes many times its size.
void require_few_lines(std::string_view bytes, const std::string& file);

// Before settings are resolved, since it is slow to find what an unknown key might have meant.
void require_few_settings(std::size_t count, const Location& where);

}  // namespace mirrorlab
