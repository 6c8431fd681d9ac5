#include "testbed/check/setup/kafka/program.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/catalogue/validity.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::check {

std::string line_in(Syntax syntax, std::string_view key, std::string_view value) {
  // As messages quote the user's own lines.
  return syntax == Syntax::properties ? fmt::format("{}={}", key, value) : setting_line(syntax, key, value);
}

bool Setting::is(std::string_view word) const { return known && lowercase(value) == lowercase(word); }

double Setting::number() const {
  const auto digits = std::string_view(value).substr(value.starts_with('+') ? 1 : 0);
  return known ? settings::parse_decimal(digits).value_or(unknown) : unknown;
}

std::vector<std::string> Setting::list() const {
  auto items = split(known ? value : "", ',');
  std::erase(items, "");
  return items;
}

std::string Setting::text() const {
  if (is_set()) return settings::shown_entry({key, value, where});
  const auto* const why = source == Source::preset    ? "the default"
                          : source == Source::imposed ? "set by Connect"
                                                      : "implied by other settings";
  return fmt::format("{}={} ({})", name, value, why);
}

Setting Program::operator[](std::string_view key) const {
  const auto found = std::ranges::find_if(
      settings, [&](const Setting& setting) { return setting.name == key || setting.alias == key; });
  return found != settings.end() ? *found : Setting{place(), std::string(key)};
}

Place Program::place(std::initializer_list<std::string_view> keys) const {
  for (const auto key : keys) {
    if (const auto setting = (*this)[key]; setting.is_set()) return {setting.where, setting.key};
  }
  return {{file}};
}

std::string Program::line(std::string_view key, std::string_view value) const {
  const auto current = (*this)[key];
  // The spelling that wins now needs no other to beat it.
  if (current.is_set() && current.where.file == file) return line_in(syntax, current.key, value);
  if (syntax == Syntax::yaml && key == "tasks.max") {
    return line_in(syntax, "tasksMax", value) + " in " + section.substr(0, section.rfind('.'));
  }
  return line_in(syntax, prefix + std::string(key), value) + (section.empty() ? "" : " in " + section);
}

std::string Program::line(std::string_view key, double value) const { return line(key, fmt::format("{:.0f}", value)); }

}  // namespace mirrorlab::check
