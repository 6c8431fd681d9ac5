#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mirrorlab {

std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);

// The trimmed parts between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

// The whole text must be a decimal integer, with an optional sign.
std::optional<std::int64_t> parse_integer(std::string_view text);

// Of a list like "1, 2,3". Other words are passed over.
std::vector<int> ids_in(std::string_view list);

// The candidate that `word` is most likely a slip for, if any is close.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace mirrorlab
