#include <algorithm>
#include <cctype>
#include <deque>

#include "replicator/core/topics.hpp"
#include "testbed/check/setup/kafka/listeners.hpp"
#include "testbed/check/setup/kafka/reading.hpp"

namespace mirrorlab::check {
namespace {

constexpr std::size_t most_examples = 1000;

struct Hop {
  Mirror* mirror;
  core::TopicPolicy policy;
  std::vector<std::size_t> next;  // The hops that read what this one writes.
};

// In one mm2.properties an alias is a cluster. Elsewhere only a shared address proves it.
bool is_same_cluster(const Program& one, const Program& other) {
  if (one.file == other.file && one.prefix == other.prefix && one.prefix == one.name + ".") return true;
  const auto address = one["bootstrap.servers"];
  const auto others = other["bootstrap.servers"];
  if (!address.known || is_template_marker(address.value))
    return !address.value.empty() && address.value == others.value;
  return std::ranges::any_of(address.list(), [&](const std::string& server) { return holds(others.list(), server); });
}

// A name that the pattern is likely to match. One that it does not match is simply not followed.
std::string example_of(std::string_view pattern) {
  std::string name;
  for (; !pattern.empty() && pattern.front() != '|'; pattern.remove_prefix(1)) {
    const char letter = pattern.front();
    if (pattern.starts_with(".*") || pattern.starts_with(".+")) {
      name += name.empty() ? "orders" : "1";
    } else if (letter == '[') {
      name += pattern.size() > 1 && std::isalnum(static_cast<unsigned char>(pattern[1])) != 0 ? pattern[1] : '_';
      pattern.remove_prefix(std::min(pattern.find(']'), pattern.size() - 1));
    } else if (pattern.starts_with("\\d")) {
      name += '1';
      pattern.remove_prefix(1);
    } else if (std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '.' || letter == '_' ||
               letter == '-') {
      name += letter;
    }
  }
  return name;
}

// The flows by which `topic`, once copied by `start`, comes to be copied by it again.
std::string way_back(const std::vector<Hop>& hops, const Hop& start, const std::string& topic) {
  struct Copy {
    const Hop* by;
    std::string name;
    std::string way;
  };
  std::deque<Copy> copies{{&start, start.policy.remote_name(topic), start.mirror->name}};
  std::vector<const Hop*> taken;
  for (; !copies.empty(); copies.pop_front()) {
    const auto& copy = copies.front();
    for (const auto index : copy.by->next) {
      const auto& hop = hops[index];
      if (std::ranges::count(taken, &hop) > 0 || hop.policy.select(copy.name) != core::Selection::copied) continue;
      if (&hop == &start) return copy.way;
      if (&hop < &start) continue;  // A loop belongs to its first flow.
      taken.push_back(&hop);
      copies.push_back({&hop, hop.policy.remote_name(copy.name), copy.way + " and " + hop.mirror->name});
    }
  }
  return "";
}

}  // namespace

void find_loops(Reading& reading) {
  std::vector<Hop> hops;
  std::vector<std::string> examples;
  for (std::size_t index = 0; index < reading.topic_rules.size(); ++index) {
    const auto& rules = reading.topic_rules[index];
    if (!rules) continue;
    auto& mirror = reading.setup.mirrors[index];
    hops.push_back({&mirror, core::TopicPolicy(*rules)});
    for (const auto& pattern : rules->include) {
      if (auto name = example_of(pattern); examples.size() < most_examples && !holds(examples, name))
        examples.push_back(std::move(name));
    }
  }
  for (auto& hop : hops) {
    for (std::size_t index = 0; index < hops.size(); ++index) {
      if (is_same_cluster(hop.mirror->target, hops[index].mirror->source)) hop.next.push_back(index);
    }
  }
  for (const auto& hop : hops) {
    for (const auto& topic : examples) {
      if (hop.policy.select(topic) != core::Selection::copied) continue;
      hop.mirror->loop = way_back(hops, hop, topic);
      hop.mirror->looping_topic = topic;
      if (!hop.mirror->loop.empty()) break;
    }
  }
}

}  // namespace mirrorlab::check
