#include <fmt/core.h>

#include "replicator/core/topics.hpp"
#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

bool is_glob(std::string_view pattern) {
  return pattern.size() > 1 && pattern.ends_with('*') && pattern.find_first_of(".[(\\") == std::string_view::npos;
}

void check_groups(const Setting& patterns, Findings& findings) {
  int position = 0;
  for (const auto& pattern : patterns.list()) {
    ++position;
    const auto problem = core::pattern_problem(pattern);
    if (!problem || problem->find("valid in Java") != std::string::npos) continue;
    findings.error(patterns,
                   fmt::format("the checkpoint connector does not start: pattern {} of {} cannot be used: {}", position,
                               patterns.key, *problem),
                   "write regular expressions with commas only between them, and .* for every group");
  }
}

}  // namespace

extern const Rule topic_filter{
    .code = "STA011",
    .summary = "the topic or group filter does not select what it seems to",
    .why =
        "`topics` and `topics.exclude` are split at commas, and each part is a Java regular expression that must match "
        "a whole name. So `*` alone is invalid, and `orders*` matches `order` and `orderss` but not `orders-eu`. The "
        "same goes for `groups` and `groups.exclude`.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::topic_filter, findings);
      for (const auto& mirror : setup.kafka.mirrors) {
        for (const auto* key : {"groups", "groups.exclude", "groups.blacklist"}) {
          const auto patterns = mirror.connector[key];
          if (patterns.is_set() && !setup.kafka.has_fault_at(patterns)) check_groups(patterns, findings);
        }
        for (const auto* key : {"topics", "topics.exclude", "groups", "groups.exclude"}) {
          const auto patterns = mirror.connector[key];
          int position = 0;
          for (const auto& pattern : patterns.list()) {
            ++position;
            if (!patterns.is_set() || !is_glob(pattern)) continue;
            findings.warn(patterns,
                          fmt::format("pattern {} of {} ends in a * that only repeats the character before it",
                                      position, patterns.key),
                          "write .* for any ending, as in orders.*");
          }
        }
      }
    }};

}  // namespace mirrorlab::check
