#include "testbed/init/guesses.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <array>
#include <map>

#include "base/text.hpp"
#include "replicator/core/topics.hpp"
#include "settings/formats/syntax.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::init {
namespace {

// For the keys whose default is another key's value, or is of no use.
std::string usual_value(const settings::Key& key, Version version) {
  static const std::map<std::string, std::string> usual{
      {"enabled", "true"},         {"source.cluster.alias", "source"}, {"target.cluster.alias", "target"},
      {"process.roles", "broker"}, {"log.retention.minutes", "10080"}, {"log.retention.ms", "604800000"},
      {"log.roll.ms", "604800000"}};
  const auto found = usual.find(key.name);
  return found != usual.end() ? found->second : std::string(key.default_in(version).value_or(""));
}

// One of the names that a pattern of the usual sort matches.
std::string example_of(std::string pattern) {
  static const std::array<std::pair<RE2, const char*>, 11> steps{{
      {R"(\(\?[a-z]+\)|\(\?!(?:[^()]|\([^()]*\))*\)|\\[QE]|^\^|\$$)", ""},
      {R"(\\d)", "1"},
      {R"(\\w)", "a"},
      {R"(\[\^[^\]]*\])", "x"},
      {R"(\[\\?(.)[^\]]*\])", "\\1"},
      {R"(\((?:\?:)?([^()|]*)[^()]*\))", "\\1"},
      {R"(\|.*)", ""},
      {R"(([^\\]|^)\.[*+])", "\\1events"},
      {R"(\\(.))", "\\1"},
      {R"(\{[0-9,]*\}|[*+?^$])", ""},
      {R"([^\w.-])", ""},
  }};
  for (const auto& [form, plain] : steps) RE2::GlobalReplace(&pattern, form, plain);
  return pattern;
}

}  // namespace

settings::Entries stand_ins(const settings::Catalogue& catalogue, Version version, const settings::Assignments& given) {
  std::map<std::string, const settings::Assignment*> winners;
  for (const auto& assignment : given) winners[assignment.key] = &assignment;
  settings::Entries entries;
  for (const auto& [name, assignment] : winners) {
    const settings::Key* key = catalogue.find(name);
    if (!settings::has_placeholder(assignment->value) || key == nullptr || !key->life.contains(version)) continue;
    if (key->role != settings::Role::modelled || key->type == settings::Type::opaque) continue;
    entries.push_back({name, usual_value(*key, version), assignment->entry.where});
  }
  return entries;
}

void write_settings(Sheet& sheet, std::string_view map, const settings::Entries& known,
                    const settings::Entries& stand_ins) {
  if (known.empty() && stand_ins.empty()) return;
  sheet.open(map);
  for (const auto& entry : known) sheet.set(entry.key, settings::yaml_scalar(trim(entry.value)));
  for (const auto& [key, value, where] : stand_ins) {
    sheet.guess(key, settings::yaml_scalar(value), where.line > 0 ? where.text() + " holds a placeholder" : where.file);
  }
  sheet.close();
}

Stated best_fit(const std::optional<std::string>& given, const std::vector<std::string>& candidates,
                const std::function<void(const std::string&, settings::Warnings&)>& attempt) {
  if (given) return {*given};
  std::optional<std::pair<std::size_t, std::string>> best;
  std::exception_ptr refusal;
  for (const auto& candidate : candidates) {
    try {
      settings::Warnings warnings;
      attempt(candidate, warnings);
      if (!best || warnings.size() < best->first) best = {warnings.size(), candidate};
    } catch (const InputError&) {
      if (!refusal) refusal = std::current_exception();
    }
  }
  if (!best) std::rethrow_exception(refusal);
  return {best->second,
          best->second == candidates.front() ? "the newest that is modelled" : "it fits the settings best"};
}

std::optional<std::string> topic_for(const core::TopicRules& rules) {
  const core::TopicPolicy policy(rules);
  std::vector<std::string> names{"orders"};
  for (const auto& pattern : rules.include) names.push_back(example_of(pattern));
  for (const auto& name : names) {
    if (name.find_first_not_of('.') != std::string::npos && policy.select(name) == core::Selection::copied) return name;
  }
  return std::nullopt;
}

}  // namespace mirrorlab::init
