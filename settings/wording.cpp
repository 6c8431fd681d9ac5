#include "settings/wording.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "settings/catalogue/owners.hpp"
#include "settings/secrets.hpp"

namespace mirrorlab::settings {
namespace {

constexpr std::size_t longest_word = 32;
constexpr std::size_t longest_value = 80;

bool is_letter(char letter) { return std::isalpha(static_cast<unsigned char>(letter)) != 0; }

bool made_of(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || marks.find(letter) != std::string_view::npos;
  });
}

// After any prefixes. A family of keys would take any ending, so it proves nothing.
bool is_real_key(std::string_view key) {
  if (key.starts_with("spark.")) return key == lowercase(key) && !mentions_secret(key);
  for (;; key.remove_prefix(key.find('.') + 1)) {
    if (real_owner(key) && !real_owner(std::string(key) + "?")) return true;
    if (key.find('.') == std::string_view::npos) return false;
  }
}

// These are too short to look for inside other words, such as bypass.
bool ends_in_secret_word(std::string_view key) {
  const auto mark = key.find_last_of("._-");
  const auto word = key.substr(mark + 1);
  if (word == "pass" || word == "pwd") return true;
  return mark != std::string_view::npos && (word == "pw" || word == "pin" || word == "key");
}

bool looks_like_key(std::string_view key, std::string_view value) {
  if (key.empty() || !made_of(key, "._->")) return false;
  const auto words = split(key, '.');
  if (std::ranges::any_of(words, [](const auto& word) { return word.size() > 2 * longest_word; })) return false;
  // A password that has lost its = or its line becomes a key, or the end of one.
  const auto runs_on = [](const std::string& word) { return word.starts_with("password") && word != "password"; };
  if (trim(value).empty() || value == "=" || std::ranges::any_of(words, runs_on)) return is_real_key(key);
  if (words.size() > 1) return true;
  return key.size() <= longest_word &&
         std::ranges::all_of(key, [](char letter) { return is_letter(letter) || letter == '_' || letter == '-'; });
}

}  // namespace

bool mentions_secret(std::string_view text) {
  static constexpr std::array words{"password", "passwd",     "passphrase", "secret", "jaas",
                                    "token",    "credential", "ssl.",       "sasl.",  "user.info"};
  const auto lower = lowercase(text);
  if (ends_in_secret_word(trim(std::string_view(lower).substr(0, lower.find('='))))) return true;
  return std::ranges::any_of(words, [&](const char* word) { return lower.find(word) != std::string::npos; });
}

std::string shown_key(const Entry& entry) {
  std::string_view key = entry.key;
  if (key.starts_with(byte_order_mark)) key.remove_prefix(byte_order_mark.size());
  return looks_like_key(key, entry.value) ? std::string(key) : "this line's key";
}

std::string shown_entry(const Entry& entry) {
  const auto value = trim(entry.value);
  const bool plain = value.size() <= longest_value && made_of(value, " ._-+*,") && !mentions_secret(value);
  return plain && !mentions_secret(entry.key) ? entry.key + "=" + std::string(value) : entry.key;
}

bool has_placeholder(std::string_view value) {
  return value.find("${") != std::string_view::npos || value.find("{{") != std::string_view::npos;
}

void warn(Warnings& warnings, Location where, std::string cause, std::string fix) {
  Diagnostic warning{std::move(where), std::move(cause), std::move(fix)};
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(std::move(warning));
}

}  // namespace mirrorlab::settings
