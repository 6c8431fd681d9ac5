#pragma once

#include <string>
#include <string_view>

#include "settings/setting.hpp"

// How messages quote a user's lines. A slip can turn any part of a password or a PEM block into a key or a value, so
// only what plainly looks like a setting is ever repeated.
namespace mirrorlab::settings {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// The key, or "this line's key".
std::string shown_key(const Entry& entry);

// "key=value", or the key alone.
std::string shown_entry(const Entry& entry);

// ${provider:key}, ${VARIABLE} or {{ template }}.
bool has_placeholder(std::string_view value);

// Adds the warning unless it is there already.
void warn(Warnings& warnings, Location where, std::string cause, std::string fix);

}  // namespace mirrorlab::settings
