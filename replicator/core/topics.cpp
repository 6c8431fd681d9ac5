#include "replicator/core/topics.hpp"

#include <utility>

#include "replicator/core/pattern.hpp"

namespace mirrorlab::core {
namespace {

constexpr std::string_view heartbeats = "heartbeats";

// A name read as that of a copy: the cluster that it came from, and its name there.
struct Upstream {
  std::string_view cluster;
  std::string_view topic;
};

// MirrorMaker splits with Java's String.split, which drops empty parts at the end, and which cuts at every letter
// when the separator is empty.
std::optional<Upstream> split_prefix(std::string_view topic, std::string_view separator) {
  if (separator.empty()) {
    if (topic.size() < 2) return std::nullopt;
    return Upstream{topic.substr(0, 1), topic.substr(1)};
  }
  const auto cut = topic.find(separator);
  if (cut == std::string_view::npos) return std::nullopt;
  const auto rest = topic.substr(cut + separator.size());
  auto tail = rest;
  while (tail.starts_with(separator)) tail.remove_prefix(separator.size());
  if (tail.empty()) return std::nullopt;
  return Upstream{topic.substr(0, cut), rest};
}

bool keeps_name(const TopicRules& rules, std::string_view topic) {
  return rules.naming == NamingPolicy::identity && !topic.ends_with(heartbeats);
}

std::optional<Upstream> upstream(const TopicRules& rules, std::string_view topic) {
  if (keeps_name(rules, topic)) return Upstream{rules.source_alias, topic};
  return split_prefix(topic, rules.separator);
}

bool is_heartbeats(const TopicRules& rules, std::string_view topic) {
  for (auto from = upstream(rules, topic); from && from->topic != topic; from = upstream(rules, topic)) {
    topic = from->topic;
  }
  return topic == heartbeats;
}

bool is_cycle(const TopicRules& rules, std::string_view topic) {
  while (const auto from = upstream(rules, topic)) {
    if (from->cluster == rules.target_alias) return true;
    if (from->topic == topic) break;
    topic = from->topic;
  }
  return false;
}

bool is_internal(const TopicRules& rules, std::string_view topic) {
  if (topic.starts_with("__") || topic.starts_with('.')) return true;
  const auto suffix = rules.separator + "internal";
  if (rules.any_internal_suffix) {
    return topic.ends_with(suffix) || topic.ends_with(".internal") || topic.ends_with("-internal");
  }
  return (topic.starts_with("mm2") && topic.ends_with(suffix)) ||
         topic.ends_with(rules.separator + "checkpoints" + suffix);
}

}  // namespace

struct TopicPolicy::Patterns {
  PatternList include;
  PatternList exclude;
};

TopicPolicy::TopicPolicy(TopicRules rules)
    : rules_(std::move(rules)),
      patterns_(std::make_shared<Patterns>(Patterns{PatternList(rules_.include), PatternList(rules_.exclude)})) {}

Selection TopicPolicy::select(std::string_view topic) const {
  const bool unfiltered = rules_.replicate_heartbeats && is_heartbeats(rules_, topic);
  if (!unfiltered && !patterns_->include.matches(topic)) return Selection::not_included;
  // Before the exclusions, since no change to those would get such a topic copied.
  if (is_internal(rules_, topic)) return Selection::internal;
  if (!unfiltered && patterns_->exclude.matches(topic)) return Selection::excluded;
  return is_cycle(rules_, topic) ? Selection::cycle : Selection::copied;
}

std::string TopicPolicy::remote_name(std::string_view topic) const {
  if (keeps_name(rules_, topic)) return std::string(topic);
  return rules_.source_alias + rules_.separator + std::string(topic);
}

std::optional<std::string> pattern_problem(std::string_view pattern) { return PatternList::problem(pattern); }

}  // namespace mirrorlab::core
