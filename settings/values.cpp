#include "settings/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "settings/catalogue/owners.hpp"
#include "settings/catalogue/validity.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

Remark refusal_of_value(const Key& key, const Entry& entry, const std::string& demand) {
  if (entry.value.find_first_of("#!") != std::string::npos) {
    return {Flaw::trailing_comment, entry.where,
            fmt::format("the comment after {} is read as part of its value, which must be {}", entry.key, demand),
            "move the comment to a line of its own"};
  }
  return {Flaw::bad_value, entry.where,
          fmt::format("{} is not valid: the value must be {}", shown_entry(entry), demand),
          key.is_integer() ? "write such a number, with no unit, quotes or separators"
                           : "write such a value, with no quotes"};
}

// The user's own prefix, with another key after it.
std::string respell(const Assignment& assignment, std::string_view key) {
  const auto& written = assignment.entry.key;
  const auto prefix = written.ends_with(assignment.key) ? written.size() - assignment.key.size() : 0;
  return written.substr(0, prefix) + std::string(key);
}

void warn_if_overridden(const Assignment& loser, const Assignment& winner, Remarks remarks) {
  if (loser.layer != winner.layer || loser.layer == Layer::imposed) return;
  if (loser.entry.key == winner.entry.key || trim(loser.value) == trim(winner.value)) return;
  remarks.warn(
      {Flaw::overridden, loser.entry.where,
       fmt::format("{} is ignored: {} ({}) overrides it", loser.entry.key, winner.entry.key, winner.entry.where.text()),
       fmt::format("keep only {}, with the value that you want", winner.entry.key)});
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

Values::Values(const Catalogue& catalogue, Version version, const Assignments& assignments, Remarks remarks,
               const Counterpart& counterpart)
    : catalogue_(&catalogue), version_(version), remarks_(remarks) {
  for (const auto& assignment : assignments) accept(assignment, counterpart);
  for (const auto& [name, assignment] : set_) check(*catalogue.find(name), assignment.entry);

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
  remarks.warn(
      {Flaw::not_modelled, first_aside,
       fmt::format("checkpoints, heartbeats, group offsets and offset syncs are not modelled, so {} no effect here",
                   others)});
}

void Values::accept(const Assignment& assignment, const Counterpart& counterpart) {
  const Key* key = catalogue_->find(assignment.key);
  if (key == nullptr) return reject_unknown(assignment, counterpart);
  if (!has(*key)) {
    const Key* instead = catalogue_->find(key->instead);
    const bool is_newer = version_ < key->life.since;
    const auto reason =
        fmt::format("it {} in {} {}, and this is {}", is_newer ? "is new" : "was removed", catalogue_->traits().product,
                    release_name(is_newer ? key->life.since : *key->life.until), version_.text());
    return reject(is_newer ? Flaw::newer_key : Flaw::removed_key, assignment, reason,
                  instead != nullptr && has(*instead) ? std::optional(instead->name) : std::nullopt);
  }
  if (key->name.ends_with('*')) return;
  const auto [place, is_new] = set_.emplace(key->name, assignment);
  if (is_new) return;
  warn_if_overridden(place->second, assignment, remarks_);
  place->second = assignment;
}

void Values::reject_unknown(const Assignment& assignment, const Counterpart& counterpart) const {
  auto reason = fmt::format("it is not a setting of {}", catalogue_->traits().owner);
  auto better = counterpart ? counterpart(assignment.key) : std::nullopt;
  const auto owner = real_owner(assignment.key);
  // Another's key is no slip of the pen, however like one of these it looks.
  if (!better && !owner) better = nearest_key(assignment.key, catalogue_->names(version_));
  if (!better && catalogue_->find("log." + assignment.key) != nullptr) better = "log." + assignment.key;
  if (owner) reason += fmt::format(", but of {}", *owner);
  reject(owner ? Flaw::foreign_key : Flaw::unknown_key, assignment, reason, better);
}

void Values::reject(Flaw flaw, const Assignment& assignment, const std::string& reason,
                    const std::optional<std::string>& better) const {
  const bool refused = catalogue_->traits().refuses_unknown;
  const Remark remark{flaw, assignment.entry.where,
                      fmt::format("{} is {}: {}", shown_key(assignment.entry), refused ? "refused" : "ignored", reason),
                      better ? "write " + respell(assignment, *better) : "remove it", better.value_or("")};
  refused ? remarks_.refuse(remark) : remarks_.warn(remark);
}

void Values::check(const Key& key, const Entry& entry) {
  const auto demand = unmet_demand(key, text(key), catalogue_->traits().loose_words);
  if (has_placeholder(entry.value) || demand) unknown_.insert(key.name);
  if (demand && !has_placeholder(entry.value)) remarks_.refuse(refusal_of_value(key, entry, *demand));
  check_for_the_model(key, entry);
}

void Values::check_for_the_model(const Key& key, const Entry& entry) const {
  const auto remark = [&](std::string cause, std::string fix = "") {
    return Remark{Flaw::not_modelled, entry.where, std::move(cause), std::move(fix)};
  };
  if (has_placeholder(entry.value) && key.role == Role::modelled && key.type != Type::opaque) {
    remarks_.refuse(remark(fmt::format("{} holds a placeholder, and the simulation needs its value", entry.key),
                           "give the value inline in the scenario, or with --set"));
  }
  if (key.zero == Zero::refused && parse_integer(text(key)) == 0) {
    remarks_.refuse(remark(fmt::format("{} leaves no time for anything, and cannot be simulated", shown_entry(entry)),
                           fmt::format("use 1 or more; the default is {}", key.default_in(version_).value_or(""))));
  }
  if (key.zero == Zero::raised && is_known(key) && parse_integer(text(key)) == 0) {
    remarks_.warn(remark(fmt::format("{} would spin without a pause, so it is simulated as 1", shown_entry(entry))));
  }
  if (key.role == Role::unmodelled && !at_default(key)) {
    remarks_.warn(remark(fmt::format("{} is not modelled: {}", entry.key, key.meaning)));
  }
}

bool Values::all_known(Keys keys) const {
  return std::ranges::all_of(keys, [&](const Key& key) { return is_known(key); });
}

void Values::warn(Flaw flaw, Keys keys, std::string cause, std::string fix) const {
  if (all_known(keys)) remarks_.warn({flaw, where(keys), std::move(cause), std::move(fix)});
}

void Values::refuse(Flaw flaw, Keys keys, std::string cause, std::string fix) const {
  if (all_known(keys)) remarks_.refuse({flaw, where(keys), std::move(cause), std::move(fix)});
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
  if (found != set_.end() && is_known(key)) return found->second.value;
  return key.default_in(version_).value_or("");
}

std::string Values::text(const Key& key) const {
  const auto value = trim(untrimmed(key));
  return key.type == Type::choice && catalogue_->traits().loose_words ? lowercase(value) : std::string(value);
}

bool Values::flag(const Key& key) const {
  const auto flag = parse_flag(text(key), true);
  ensure(flag || !is_known(key), "a flag that is read has a value");
  return flag.value_or(false);
}

std::int64_t Values::number(const Key& key) const {
  const auto number = parse_integer(text(key));
  ensure(number || !is_known(key), "a number that is read has a value");
  if (!number) return 1;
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

Location Values::where(Keys keys) const {
  for (const Key& key : keys) {
    if (const auto entry = origin(key)) return entry->where;
  }
  return {};
}

std::optional<Bytes> pinned_buffer(const Values& values, const Key& key, std::int64_t kernel_decides) {
  const auto size = values.number(key);
  if (size == kernel_decides) return std::nullopt;
  if (size == 0) {
    values.refuse(Flaw::bad_value, {key}, fmt::format("{} is a size that Java's sockets refuse", values.describe(key)),
                  "give a size in bytes, or -1 to leave it to the kernel");
  }
  return size;
}

Duration idle_limit(const Values& values, const Key& key) {
  if (values.number(key) == 0) {
    values.refuse(Flaw::bad_value, {key}, fmt::format("{} closes every connection as it opens", values.describe(key)),
                  "give a time in milliseconds, or -1 to keep idle connections");
  }
  return values.number(key) < 0 ? forever : values.millis(key);
}

}  // namespace mirrorlab::settings
