#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

bool is_glob(std::string_view pattern) {
  return pattern.size() > 1 && pattern.ends_with('*') && pattern.find_first_of(".[(\\") == std::string_view::npos;
}

}  // namespace

extern const Rule topic_filter{
    .code = "STA011",
    .summary = "the topic filter does not select what it seems to",
    .why =
        "`topics` and `topics.exclude` are split at commas, and each part is a Java regular expression that must match "
        "a whole name. So `*` alone is invalid, and `orders*` matches `order` and `orderss` but not `orders-eu`.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::topic_filter, findings);
      for (const auto& mirror : setup.kafka.mirrors) {
        for (const auto* key : {"topics", "topics.exclude"}) {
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
