#include "settings/spark/strays.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/spark/keys.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::spark {
namespace {

using Kind = Problem::Kind;

constexpr std::string_view prefix = "spark.";
constexpr std::size_t stem_length = 5;
constexpr std::array query_options{".maxOffsetsPerTrigger", ".minOffsetsPerTrigger", ".maxTriggerDelay"};
constexpr std::array interval_names{"spark.streaming.batchduration", "spark.streaming.batchinterval",
                                    "spark.streaming.batch.duration", "spark.streaming.batch.interval"};

// "spark.executor." for spark.executor.memory.
std::string_view group_of(std::string_view name) { return name.substr(0, name.find('.', prefix.size()) + 1); }

// Without the prefix that all share, which would make any two short names look alike.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& names) {
  std::vector<std::string> tails;
  for (const auto& known : names) tails.push_back(known.substr(prefix.size()));
  const auto tail = nearest_key(name.substr(prefix.size()), tails);
  if (tail) return std::string(prefix) + *tail;
  // Another form of the last word, as in pid.derivative for pid.derived.
  const auto stem = name.substr(0, name.rfind('.') + 1 + stem_length);
  const auto shares_stem = [&](const std::string& known) { return known.starts_with(stem); };
  if (stem == name || std::ranges::count_if(names, shares_stem) != 1) return std::nullopt;
  return *std::ranges::find_if(names, shares_stem);
}

bool differs_by_case_or_plural(const std::string& one, const std::string& other) {
  return lowercase(one) == lowercase(other) || one + "s" == other || other + "s" == one;
}

Problem foreign(const Entry& entry, const std::vector<std::string>& names) {
  auto meant = std::string(prefix) + entry.key;
  if (std::ranges::count(names, meant) == 0) meant = nearest(entry.key, names).value_or("");
  if (entry.key == "--conf") meant.clear();
  return {Kind::foreign_key, entry,
          fmt::format("{} does not begin with \"spark.\", so Spark drops it", shown_key(entry)),
          !meant.empty()          ? "write " + meant
          : entry.key == "--conf" ? "write the key and its value alone, without --conf"
                                  : "remove the line, or put spark.hadoop. before a key of Hadoop's"};
}

}  // namespace

std::optional<Problem> judge_stray(const Entry& entry, bool in_open_group, Version version) {
  const auto unknown = [&](std::string_view why, std::string fix) {
    return Problem{Kind::unknown_key, entry, fmt::format("Spark ignores {}: {}", shown_key(entry), why),
                   std::move(fix)};
  };
  const auto names = keys().names(version);
  if (!entry.key.starts_with(prefix)) return foreign(entry, names);
  const auto group = group_of(entry.key);
  const bool in_known_group =
      !group.empty() && std::ranges::any_of(names, [&](const auto& name) { return name.starts_with(group); });

  if (in_known_group && std::ranges::any_of(query_options, [&](const char* end) { return entry.key.ends_with(end); }))
    return unknown("it is an option of a Structured Streaming query", "pass it to readStream.option in the code");
  if (std::ranges::count(interval_names, lowercase(entry.key)) > 0)
    return unknown("no key holds the batch interval", "check that the code reads it and passes it to StreamingContext");
  if (in_open_group) {
    const auto meant =
        std::ranges::find_if(names, [&](const auto& name) { return differs_by_case_or_plural(name, entry.key); });
    return meant == names.end() ? std::nullopt : std::optional(unknown("it has no such key", "write " + *meant));
  }
  if (const auto meant = nearest_name(entry.key, names)) return unknown("it has no such key", "write " + *meant);
  if (!in_known_group) return std::nullopt;
  Problem problem = unknown("it has no such key", "remove the line, unless your own code or your vendor's reads it");
  problem.kind = Kind::unlisted_key;
  return problem;
}

}  // namespace mirrorlab::settings::spark
