#include <algorithm>

#include "replicator/core/pattern.hpp"
#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

// A dot is taken for itself, as its writer most likely meant.
bool is_name(const std::string& pattern) { return pattern.find_first_of("*+?|[({^$\\") == std::string::npos; }

void check_selection(const Program& connector, Findings& findings) {
  const auto topics = connector["topics"];
  if (!topics.known) return;
  const auto wanted = topics.list();
  if (topics.is_set() && wanted.empty()) {
    return findings.warn(topics, topics.key + " is empty, which selects no topic",
                         "list the topics to copy, or write .* for all");
  }
  const bool by_old_name = connector["topics.blacklist"].is_set() && !connector["topics.exclude"].is_set();
  const auto exclude = connector[by_old_name ? "topics.blacklist" : "topics.exclude"];
  const auto unwanted = exclude.list();
  const auto is_unusable = [](const std::string& pattern) { return core::PatternList::problem(pattern).has_value(); };
  if (std::ranges::any_of(unwanted, is_unusable)) return;
  const core::PatternList excluded(unwanted);
  const auto is_excluded = [&](const std::string& pattern) {
    const auto is_listed = [&](const std::string& other) { return other == pattern || other == ".*"; };
    return std::ranges::any_of(unwanted, is_listed) || (is_name(pattern) && excluded.matches(pattern));
  };
  if (wanted.empty() || !std::ranges::all_of(wanted, is_excluded)) return;
  findings.warn(exclude.is_set() ? exclude : topics,
                (exclude.is_set() ? exclude.key : "the default of topics.exclude") + " leaves out all that " +
                    (topics.is_set() ? topics.key : topics.name) + " selects, so no topic is copied",
                "narrow " + exclude.name + ", which beats topics");
}

}  // namespace

extern const Rule idle_flow{
    .code = "KEY006",
    .summary = "the flow does not run",
    .why =
        "A flow of a dedicated MirrorMaker 2 copies nothing until `A->B.enabled` is `true`. The process still starts, "
        "and sends heartbeats, so it looks healthy. The same goes for a connector that is paused or stopped, and for a "
        "topic filter that selects nothing.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::idle_flow, findings);
      for (const auto& mirror : setup.kafka.mirrors) {
        // SRM keeps its lists of topics outside the file.
        if (!mirror.is_srm) check_selection(mirror.connector, findings);
      }
    }};

}  // namespace mirrorlab::check
