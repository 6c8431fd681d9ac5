#include "settings/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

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

bool is_choice(const Key& key, const std::string& word) {
  const auto choices = split(key.choices, ',');
  return std::ranges::find(choices, word) != choices.end();
}

bool is_valid(const Key& key, const std::string& text, bool loose) {
  const auto limits = key.limits();
  switch (key.type) {
    case Type::int16:
    case Type::int32:
    case Type::int64: {
      const auto number = parse_integer(text);
      return number && limits.low <= *number && *number <= limits.high;
    }
    case Type::decimal: {
      const auto number = parse_decimal(text);
      return number && static_cast<double>(limits.low) <= *number && *number <= static_cast<double>(limits.high);
    }
    case Type::boolean: return parse_flag(text, loose).has_value();
    case Type::choice: return is_choice(key, text);
    case Type::list:
      return key.choices.empty() || text.empty() ||
             std::ranges::all_of(split(text, ','), [&](const auto& word) { return is_choice(key, word); });
    case Type::text:
    case Type::opaque: return true;
  }
  return true;
}

std::string valid_values(const Key& key) {
  if (key.type == Type::boolean) return "true or false";
  if (!key.choices.empty()) return fmt::format("one of {}", key.choices);
  const auto limits = key.limits();
  const auto* const kind = key.type == Type::decimal ? "a number" : "a whole number";
  if (limits.low < -1) return kind;
  if (limits.high == std::numeric_limits<std::int64_t>::max()) return fmt::format("{}, {} or more", kind, limits.low);
  return fmt::format("{} from {} to {}", kind, limits.low, limits.high);
}

[[noreturn]] void refuse_value(const Key& key, const Entry& entry) {
  if (entry.value.find_first_of("#!") != std::string::npos) {
    throw InputError(entry.where,
                     fmt::format("the comment after {} is read as part of its value, which must be {}", entry.key,
                                 valid_values(key)),
                     "move the comment to a line of its own");
  }
  throw InputError(entry.where,
                   fmt::format("{} is not valid: the value must be {}", shown_entry(entry), valid_values(key)),
                   key.is_integer() ? "write such a number, with no unit, quotes or separators"
                                    : "write such a value, with no quotes");
}

// The user's own prefix, with another key after it.
std::string respell(const Assignment& assignment, std::string_view key) {
  const auto& written = assignment.entry.key;
  const auto prefix = written.ends_with(assignment.key) ? written.size() - assignment.key.size() : 0;
  return written.substr(0, prefix) + std::string(key);
}

void warn_if_overridden(const Assignment& loser, const Assignment& winner, Warnings& warnings) {
  if (loser.layer != winner.layer || loser.layer == Layer::imposed) return;
  if (loser.entry.key == winner.entry.key || trim(loser.value) == trim(winner.value)) return;
  warn(warnings, loser.entry.where,
       fmt::format("{} is ignored: {} ({}) overrides it", loser.entry.key, winner.entry.key, winner.entry.where.text()),
       fmt::format("keep only {}, with the value that you want", winner.entry.key));
}

}  // namespace

Assignments plain_assignments(const Entries& entries) {
  Assignments assignments;
  for (const auto& entry : entries) {
    if (!is_misread(entry)) assignments.push_back({entry.key, entry.value, entry});
  }
  return assignments;
}

Assignment imposed(const Key& key, std::string value, const Location& where) {
  Entry entry{key.name, value, where};
  return {key.name, std::move(value), std::move(entry), Layer::imposed};
}

Values::Values(const Catalogue& catalogue, Version version, const Assignments& assignments, Warnings& warnings,
               const Counterpart& counterpart)
    : catalogue_(&catalogue), version_(version) {
  for (const auto& assignment : assignments) accept(assignment, counterpart, warnings);
  for (const auto& [name, assignment] : set_) check(*catalogue.find(name), assignment.entry, warnings);

  std::vector<std::string> aside;
  Location first_aside;
  for (const auto& [name, assignment] : set_) {
    const Key& key = *catalogue.find(name);
    if (key.role != Role::aside || at_default(key)) continue;
    if (aside.empty() || assignment.entry.where.line < first_aside.line) first_aside = assignment.entry.where;
    aside.push_back(name);
  }
  if (aside.empty()) return;
  const auto others = aside.size() > 1 ? fmt::format("{} settings of theirs have", aside.size()) : aside[0] + " has";
  warn(warnings, first_aside,
       fmt::format("checkpoints, heartbeats, group offsets and offset syncs are not modelled, so {} no effect here",
                   others),
       "");
}

void Values::accept(const Assignment& assignment, const Counterpart& counterpart, Warnings& warnings) {
  const auto& traits = catalogue_->traits();
  const Key* key = catalogue_->find(assignment.key);
  if (key == nullptr) {
    auto better = counterpart ? counterpart(assignment.key) : std::nullopt;
    if (!better) better = nearest_key(assignment.key, catalogue_->names(version_));
    return reject(assignment, fmt::format("it is not a setting of {}", traits.owner), better, warnings);
  }
  if (!has(*key)) {
    const Key* instead = catalogue_->find(key->instead);
    const auto reason = version_ < key->life.since
                            ? fmt::format("it is new in {} {}", traits.product, release_name(key->life.since))
                            : fmt::format("it was removed in {} {}", traits.product, release_name(*key->life.until));
    return reject(assignment, fmt::format("{}, and this is {}", reason, version_.text()),
                  instead != nullptr && has(*instead) ? std::optional(instead->name) : std::nullopt, warnings);
  }
  if (key->name.ends_with('*')) return;
  const auto [place, is_new] = set_.emplace(key->name, assignment);
  if (is_new) return;
  warn_if_overridden(place->second, assignment, warnings);
  place->second = assignment;
}

void Values::reject(const Assignment& assignment, const std::string& reason, const std::optional<std::string>& better,
                    Warnings& warnings) const {
  const auto& entry = assignment.entry;
  auto fix = better ? "write " + respell(assignment, *better) : "remove it";
  if (catalogue_->traits().refuses_unknown) {
    throw InputError(entry.where, fmt::format("{} is refused: {}", shown_key(entry), reason), std::move(fix));
  }
  warn(warnings, entry.where, fmt::format("{} is ignored: {}", shown_key(entry), reason), std::move(fix));
}

void Values::check(const Key& key, const Entry& entry, Warnings& warnings) const {
  if (has_placeholder(entry.value)) {
    if (key.role == Role::modelled && key.type != Type::opaque) {
      throw InputError(entry.where,
                       fmt::format("{} holds a placeholder, and the simulation needs its value", entry.key),
                       "give the value inline in the scenario, or with --set");
    }
  } else if (!is_valid(key, text(key), catalogue_->traits().loose_words)) {
    refuse_value(key, entry);
  } else if (key.zero != Zero::fine && parse_integer(text(key)) == 0) {
    if (key.zero == Zero::refused) {
      throw InputError(entry.where,
                       fmt::format("{} leaves no time for anything, and cannot be simulated", shown_entry(entry)),
                       fmt::format("use 1 or more; the default is {}", key.default_in(version_).value_or("")));
    }
    warn(warnings, entry.where,
         fmt::format("{} would spin without a pause, so it is simulated as 1", shown_entry(entry)), "");
  }
  if (key.role == Role::unmodelled && !at_default(key)) {
    warn(warnings, entry.where, fmt::format("{} is not modelled: {}", entry.key, key.meaning), "");
  }
}

bool Values::at_default(const Key& key) const {
  return lowercase(trim(set_.at(key.name).value)) == lowercase(key.default_in(version_).value_or(""));
}

std::optional<Entry> Values::origin(const Key& key) const {
  const auto found = set_.find(key.name);
  if (found == set_.end() || found->second.layer == Layer::imposed) return std::nullopt;
  return found->second.entry;
}

Origins Values::origins() const {
  Origins origins;
  for (const auto& [name, assignment] : set_) {
    const Key& key = *catalogue_->find(name);
    // Only a value that was never checked can be a secret.
    if (assignment.layer == Layer::imposed || key.type == Type::opaque) continue;
    origins.emplace(name, assignment.entry);
    if (!key.alias.empty()) origins.emplace(key.alias, assignment.entry);
  }
  return origins;
}

std::string_view Values::untrimmed(const Key& key) const {
  const auto found = set_.find(key.name);
  // A placeholder gets this far only in a key that the model can do without.
  if (found != set_.end() && !has_placeholder(found->second.value)) return found->second.value;
  return key.default_in(version_).value_or("");
}

std::string Values::text(const Key& key) const {
  const auto value = trim(untrimmed(key));
  return key.type == Type::choice && catalogue_->traits().loose_words ? lowercase(value) : std::string(value);
}

bool Values::flag(const Key& key) const {
  const auto flag = parse_flag(text(key), true);
  ensure(flag.has_value(), "a flag that is read has a value");
  return *flag;
}

std::int64_t Values::number(const Key& key) const {
  const auto number = parse_integer(text(key));
  ensure(number.has_value(), "a number that is read has a value");
  return key.zero == Zero::raised ? std::max<std::int64_t>(*number, 1) : *number;
}

Duration Values::millis(const Key& key) const {
  if (key.type == Type::decimal) return from_seconds(parse_decimal(text(key)).value_or(0) / 1000);
  return from_millis(number(key));
}

std::vector<std::string> Values::list(const Key& key) const {
  auto items = split(text(key), ',');
  std::erase(items, "");
  return items;
}

std::string Values::describe(const Key& key) const {
  if (const auto entry = origin(key)) return shown_entry(*entry);
  return fmt::format("{}={} ({})", key.name, text(key), is_set(key) ? "set by Connect" : "the default");
}

std::string Values::spelling(const Key& key) const {
  const auto entry = origin(key);
  return entry ? entry->key : key.name;
}

Location Values::where(std::initializer_list<std::reference_wrapper<const Key>> keys) const {
  for (const Key& key : keys) {
    if (const auto entry = origin(key)) return entry->where;
  }
  return {};
}

std::optional<Bytes> pinned_buffer(const Values& values, const Key& key, std::int64_t kernel_decides) {
  const auto size = values.number(key);
  if (size == kernel_decides) return std::nullopt;
  if (size == 0) {
    throw InputError(values.where({key}), fmt::format("{} is a size that Java's sockets refuse", values.describe(key)),
                     "give a size in bytes, or -1 to leave it to the kernel");
  }
  return size;
}

Duration idle_limit(const Values& values, const Key& key) {
  if (values.number(key) == 0) {
    throw InputError(values.where({key}), fmt::format("{} closes every connection as it opens", values.describe(key)),
                     "give a time in milliseconds, or -1 to keep idle connections");
  }
  return values.number(key) < 0 ? forever : values.millis(key);
}

}  // namespace mirrorlab::settings
