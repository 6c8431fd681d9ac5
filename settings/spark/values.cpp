#include "settings/spark/values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/properties.hpp"
#include "settings/spark/quantities.hpp"
#include "settings/spark/strays.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::spark {
namespace {

using Kind = Problem::Kind;

bool within(const Key& key, std::int64_t number) { return key.limits().low <= number && number <= key.limits().high; }

bool is_valid(const Key& key, const std::string& text) {
  const Unit unit = keys().unit_of(key);
  if (unit.time > Duration{}) {
    const auto time = parse_time(text, unit.time);
    return time && within(key, *time / unit.time);
  }
  if (unit.size > 0) {
    const auto size = parse_size(text, unit.size);
    return size && within(key, *size / unit.size);
  }
  if (key.is_integer()) {
    const auto number = parse_integer(text);
    return number && within(key, *number);
  }
  if (key.type == Type::decimal) {
    const auto number = parse_decimal(text);
    if (&key == &keys().min_rate) return number > 0;
    return number >= static_cast<double>(key.range.low) && number <= static_cast<double>(key.range.high);
  }
  if (key.type == Type::boolean) return lowercase(text) == "true" || lowercase(text) == "false";
  if (&key == &keys().serializer) return !text.empty() && text.find_first_of(" \t\"'#") == std::string::npos;
  const auto word = &key == &keys().estimator ? text : lowercase(text);
  return key.type != Type::choice || std::ranges::count(split(key.choices, ','), word) > 0;
}

std::string valid_values(const Key& key) {
  const Unit unit = keys().unit_of(key);
  const bool bounded = key.range.high != Range{}.high;
  if (unit.time > Duration{})
    return fmt::format("a whole number{} followed by us, ms, s, min, h or d", key.range.low > 0 ? " above 0" : "");
  if (unit.size > 0)
    return fmt::format("a whole number followed by k, m, g or t{}",
                       bounded ? ", below " + spell_size((key.range.high + 1) * unit.size) : "");
  if (key.type == Type::boolean) return "true or false";
  if (key.type == Type::choice) return "one of " + std::string(key.choices);
  if (key.type == Type::text) return "the name of a class";
  if (&key == &keys().min_rate) return "a number above 0";
  const std::string kind = key.is_integer() ? "a whole number" : "a number";
  if (bounded) return fmt::format("{} from {} to {}", kind, key.range.low, key.range.high);
  return key.range.low < 0 ? kind : fmt::format("{}, {} or more", kind, key.range.low);
}

Problem bad_value(const Key& key, const Entry& entry) {
  if (entry.value.find_first_of("#!") != std::string::npos) {
    return {
        Kind::bad_value, entry,
        fmt::format("the comment after {} is read as part of its value, which must be {}", key.name, valid_values(key)),
        "move the comment to a line of its own"};
  }
  const Unit unit = keys().unit_of(key);
  const auto meant = unit.size > 0            ? mend_size(entry.value, unit.size)
                     : unit.time > Duration{} ? mend_time(entry.value, unit.time)
                                              : std::nullopt;
  return {Kind::bad_value, entry,
          fmt::format("Spark refuses {}: the value must be {}", shown_entry(entry), valid_values(key)),
          meant && is_valid(key, *meant) ? fmt::format("write {} {}", key.name, *meant)
                                         : "write such a value, with no quotes or separators"};
}

Problem absent(const Key& key, const Entry& entry, Version version) {
  const bool removed = key.life.until && version >= *key.life.until;
  const auto cause = removed ? fmt::format("was removed in Spark {}", release_name(key.life.until.value_or(version)))
                             : fmt::format("exists only from Spark {}", release_name(key.life.since));
  return {Kind::absent_key, entry,
          fmt::format("{} {}, so Spark {} ignores it", shown_key(entry), cause, version.text()),
          key.instead.empty() ? "remove the line"
                              : fmt::format("remove the line; {} at its default does the job", key.instead)};
}

}  // namespace

Values::Values(const Entries& entries, Version version, Problems& problems) : version_(version) {
  std::map<std::string_view, const Entry*> winners;
  for (const Entry& entry : entries) winners[entry.key] = &entry;
  for (const Entry& entry : entries) {
    if (winners[entry.key] == &entry && !is_misread(entry))
      accept({entry.key, std::string(trim(entry.value)), entry.where}, problems);
  }
}

void Values::accept(const Entry& entry, Problems& problems) {
  const Key* key = keys().find(entry.key);
  if (key == nullptr || key->name.ends_with('*')) {
    if (auto stray = judge_stray(entry, key != nullptr, version_)) return problems.push_back(std::move(*stray));
    if (key == nullptr) return;
  }
  if (!key->life.contains(version_)) return problems.push_back(absent(*key, entry, version_));
  written_[entry.key] = {entry.key, {}, entry.where};
  if (key->type == Type::opaque && key->role == Role::irrelevant) return;

  // JVM options are free text, in which a placeholder is usually a path.
  if (has_placeholder(entry.value) && !key->name.ends_with("JavaOptions")) {
    if (key->role != Role::modelled) return;
    return problems.push_back({Kind::placeholder, entry, fmt::format("the value of {} is a placeholder", key->name),
                               "give the real value under the pipeline's `config`"});
  }
  if (!is_valid(*key, entry.value)) return problems.push_back(bad_value(*key, entry));
  set_[entry.key] = entry;
  if (key->role == Role::unmodelled && lowercase(entry.value) != lowercase(key->default_in(version_).value_or(""))) {
    problems.push_back({Kind::unmodelled, entry, fmt::format("{} is not modelled: {}", key->name, key->meaning),
                        "allow for that when you read the result"});
  }
}

const Entry* Values::origin(const Key& key) const {
  const auto found = set_.find(key.name);
  return found == set_.end() ? nullptr : &found->second;
}

std::string Values::text(const Key& key) const {
  const Entry* entry = origin(key);
  return entry != nullptr ? entry->value : std::string(key.default_in(version_).value_or(""));
}

bool Values::flag(const Key& key) const { return lowercase(text(key)) == "true"; }
std::int64_t Values::number(const Key& key) const { return parse_integer(text(key)).value_or(0); }
double Values::decimal(const Key& key) const { return parse_decimal(text(key)).value_or(0); }

Duration Values::time(const Key& key) const {
  return parse_time(text(key), keys().unit_of(key).time).value_or(Duration{});
}

Bytes Values::size(const Key& key) const { return parse_size(text(key), keys().unit_of(key).size).value_or(0); }

}  // namespace mirrorlab::settings::spark
