#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "settings/catalogue/key.hpp"

// Which values a key accepts. `loose` is Catalogue::Traits::loose_words.
namespace mirrorlab::settings {

std::optional<double> parse_decimal(std::string_view text);
std::optional<bool> parse_flag(std::string_view text, bool loose);

// What the value must be, as in "true or false", if this trimmed text is not that.
std::optional<std::string> unmet_demand(const Key& key, std::string_view text, bool loose);

}  // namespace mirrorlab::settings
