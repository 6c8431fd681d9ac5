#include "settings/catalogue/validity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "base/text.hpp"

namespace mirrorlab::settings {
namespace {

bool is_choice(const Key& key, std::string_view word, bool loose) {
  const auto choices = split(loose ? lowercase(key.choices) : key.choices, ',');
  return std::ranges::count(choices, loose ? lowercase(word) : word) > 0;
}

bool is_valid(const Key& key, std::string_view text, bool loose) {
  const auto limits = key.limits();
  switch (key.checked_as()) {
    case Type::int16:
    case Type::int32:
    case Type::int64: {
      const auto number = parse_integer(text);
      return number && limits.low <= *number && *number <= limits.high;
    }
    case Type::decimal: {
      const auto number = parse_decimal(text);
      const bool has_top = limits.high < std::numeric_limits<std::int64_t>::max();
      return number && static_cast<double>(limits.low) <= *number &&
             (!has_top || *number <= static_cast<double>(limits.high));
    }
    case Type::boolean: return parse_flag(text, loose).has_value();
    case Type::choice: return is_choice(key, text, loose || key.any_case);
    case Type::list:
      return key.choices.empty() || text.empty() ||
             std::ranges::all_of(split(text, ','), [&](const auto& word) { return is_choice(key, word, false); });
    case Type::text:
    case Type::opaque: return true;
  }
  return true;
}

std::string valid_values(const Key& key) {
  if (key.checked_as() == Type::boolean) return "true or false";
  if (!key.choices.empty()) return "one of " + join(split(key.choices, ','), ", ");
  const auto limits = key.limits();
  const auto* const kind = key.checked_as() == Type::decimal ? "a number" : "a whole number";
  const bool has_top = limits.high < std::numeric_limits<std::int64_t>::max();
  if (limits.low < -2) return has_top ? fmt::format("{} up to {}", kind, limits.high) : kind;
  if (!has_top) return fmt::format("{}, {} or more", kind, limits.low);
  return fmt::format("{} from {} to {}", kind, limits.low, limits.high);
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::optional<bool> parse_flag(std::string_view text, bool loose) {
  const auto word = lowercase(text);
  if (word == "true" || (loose && (word == "t" || word == "1"))) return true;
  if (word == "false" || (loose && (word == "f" || word == "0"))) return false;
  return std::nullopt;
}

std::optional<std::string> unmet_demand(const Key& key, std::string_view text, bool loose) {
  return is_valid(key, text, loose) ? std::nullopt : std::optional(valid_values(key));
}

}  // namespace mirrorlab::settings
