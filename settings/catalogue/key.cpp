#include "settings/catalogue/key.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace mirrorlab::settings {
namespace {

// Cuts `word` at the mark and returns what followed it.
std::optional<std::string_view> cut(std::string_view& word, char mark) {
  const auto at = word.find(mark);
  if (at == std::string_view::npos) return std::nullopt;
  const auto rest = word.substr(at + 1);
  word = word.substr(0, at);
  return rest;
}

Version first_release(std::string_view line) {
  const auto version = Version::parse(line);
  ensure(version.has_value(), "the catalogue's versions are well formed");
  return {version->major, version->minor, 0};
}

Lifetime parse_lifetime(std::string_view since) {
  Lifetime life;
  if (const auto until = cut(since, '-')) life.until = first_release(*until);
  if (!since.empty()) life.since = first_release(since);
  return life;
}

void set_values(Key& key, std::string_view values) {
  static const std::map<std::string_view, Type> types{{"bool", Type::boolean},
                                                      {"short", Type::int16},
                                                      {"int", Type::int32},
                                                      {"long", Type::int64},
                                                      {"double", Type::decimal}};
  if (auto range = cut(values, '[')) {
    range->remove_suffix(1);
    key.range = {parse_integer(range->substr(0, range->find(".."))).value_or(key.range.low),
                 parse_integer(range->substr(range->find("..") + 2)).value_or(key.range.high)};
  }
  const auto type = types.find(values);
  key.real_type = type == types.end() ? Type::choice : type->second;
  key.any_case = values.starts_with('~');
  if (key.real_type == Type::choice) key.choices = values.substr(key.any_case ? 1 : 0);
}

void set_default(Key& key, std::string_view value) {
  key.defaults = {{value}};
  if (parse_integer(value)) key.type = Type::int64;
  if (value == "true" || value == "false") key.type = Type::boolean;
}

bool lacks_one_word(const std::vector<std::string>& words, std::string_view name) {
  auto full = split(name, '.');
  if (full.size() != words.size() + 1) return false;
  full.erase(std::ranges::mismatch(full, words).in1);
  return full == words;
}

}  // namespace

std::optional<std::string_view> Key::default_in(Version version) const {
  std::optional<std::string_view> value;
  for (const auto& candidate : defaults) {
    if (candidate.since <= version) value = candidate.value;
  }
  return value;
}

Range Key::limits() const {
  Range limits = range;
  if (checked_as() == Type::int16)
    limits.high = std::min<std::int64_t>(range.high, std::numeric_limits<std::int16_t>::max());
  if (checked_as() == Type::int32)
    limits.high = std::min<std::int64_t>(range.high, std::numeric_limits<std::int32_t>::max());
  return limits;
}

bool Key::is_integer() const {
  return checked_as() == Type::int16 || checked_as() == Type::int32 || checked_as() == Type::int64;
}

const Key* Catalogue::find(std::string_view name) const {
  if (const auto key = keys_.find(name); key != keys_.end()) return &key->second;
  if (const auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
  for (const Key* family : families_) {
    if (name.starts_with(std::string_view(family->name).substr(0, family->name.size() - 1))) return family;
  }
  return nullptr;
}

std::vector<std::string> Catalogue::names(Version version) const {
  std::vector<std::string> names;
  for (const auto& [name, key] : keys_) {
    if (!key.life.contains(version) || name.ends_with('*')) continue;
    names.push_back(name);
    if (!key.alias.empty()) names.emplace_back(key.alias);
  }
  return names;
}

const Key& Catalogue::add(Key key) {
  const std::string name = key.name;
  const auto [place, is_new] = keys_.emplace(name, std::move(key));
  ensure(is_new && !aliases_.contains(name), "a key is declared once");
  const Key& added = place->second;
  order_.push_back(&added);
  if (!added.alias.empty()) aliases_.emplace(added.alias, &added);
  if (name.ends_with('*')) families_.push_back(&added);
  return added;
}

void Catalogue::irrelevant(std::string_view words, Reach reach) {
  add_words(words, {.type = Type::opaque, .role = Role::irrelevant, .reach = reach});
}

void Catalogue::unmodelled(std::string_view words, std::string_view consequence, Reach reach) {
  add_words(words, {.type = Type::opaque, .role = Role::unmodelled, .reach = reach, .meaning = consequence});
}

void Catalogue::aside(std::string_view words) { add_words(words, {.type = Type::opaque, .role = Role::aside}); }

void Catalogue::add_words(std::string_view words, const Key& pattern) {
  for (words = trim(words); !words.empty(); words = trim(words)) {
    auto word = words.substr(0, words.find_first_of(" \n"));
    words.remove_prefix(word.size());
    Key key = pattern;
    key.range.low = std::numeric_limits<std::int64_t>::min();
    if (const auto value = cut(word, '=')) set_default(key, *value);
    if (const auto values = cut(word, ':')) set_values(key, *values);
    if (const auto life = cut(word, '@')) key.life = parse_lifetime(*life);
    key.name = word;
    add(std::move(key));
  }
}

std::optional<std::string> nearest_key(std::string_view key, const std::vector<std::string>& names) {
  if (auto close = nearest(key, names)) return close;
  const auto words = split(key, '.');
  if (words.size() < 2) return std::nullopt;
  for (const auto& name : names) {
    if (lacks_one_word(words, name)) return name;
  }
  const auto goes_on = [&](const std::string& name) { return name.starts_with(std::string(key) + "."); };
  if (words.size() < 3 || std::ranges::count_if(names, goes_on) != 1) return std::nullopt;
  return *std::ranges::find_if(names, goes_on);
}

std::string release_name(Version version) {
  if (version.patch == 0) version.patch = Version::last_patch;
  return version.text();
}

}  // namespace mirrorlab::settings
