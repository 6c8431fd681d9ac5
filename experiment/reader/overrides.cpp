#include "experiment/reader/overrides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/yaml.hpp"

namespace mirrorlab::reader {
namespace {

using Kind = Node::Kind;

constexpr std::size_t most_steps = 8;

// Takes "name" or "[a.b]" off the front of a path.
std::string take_step(std::string_view& rest, const Location& where) {
  const bool bracketed = rest.starts_with('[');
  const auto end = rest.find_first_of(bracketed ? "]" : ".[");
  const auto step = bracketed ? rest.substr(1, end - 1) : rest.substr(0, end);
  if (step.empty() || rest.ends_with('.') || (bracketed && end == std::string_view::npos)) {
    throw InputError(where, "this is not a path", "write it as in dr.tasks or primary.topics[a.b].partitions");
  }
  rest.remove_prefix(step.size() + (bracketed ? 2 : 0));
  if (rest.starts_with('.')) rest.remove_prefix(1);
  return std::string(step);
}

// Whether these steps lead to a map of Kafka's keys, whose dots belong to the key.
bool holds_kafka_keys(const Words& steps) {
  if (steps.size() == 5) return steps[0] == "clusters" && steps[2] == "topics" && steps[4] == "config";
  if (steps.size() != 3) return false;
  if (steps[0] == "clusters") return steps[2] == "config";
  return steps[0] == "pipelines" &&
         std::ranges::count(Words{"producer", "consumer", "worker", "connector", "config"}, steps[2]) > 0;
}

// The top-level key under which `name` stands; empty if it is one itself.
std::string section_of(const Node& root, const std::string& name, std::string_view rest, const Location& where) {
  const bool top_level = std::ranges::count(top_level_keys(), name) > 0;
  if (is_section(name) || (top_level && rest.empty())) return "";
  auto known = site_names(root);
  const bool site = std::ranges::count(known, name) > 0;
  for (const auto& section : named_sections()) {
    for (const auto* thing : things_in(root, section)) {
      // A cluster may be named after its site.
      if (thing->key == name) return site && rest == "rtt" && section != "links" ? "sites" : section;
      known.push_back(thing->key);
    }
  }
  if (site) return "sites";
  if (top_level) return "";
  const auto choices = fmt::format("start the path with a top-level key or a name: {}", join(known, ", "));
  known.insert(known.end(), top_level_keys().begin(), top_level_keys().end());
  throw InputError(where, fmt::format("the scenario has no key or name '{}'", name), suggest(name, known, choices));
}

struct Path {
  Words steps;  // From the root.
  bool kafka_key = false;

  [[nodiscard]] bool is_expectation() const { return steps.size() == 2 && steps[0] == "expect"; }
  [[nodiscard]] bool is_named_thing() const {
    return (steps.size() == 2 && steps[0] != "costs") || (steps.size() == 4 && steps[2] == "topics");
  }
};

Path resolve(const Node& root, std::string_view rest, const Location& where) {
  Words steps{take_step(rest, where)};
  if (auto section = section_of(root, steps[0], rest, where); !section.empty()) {
    steps.insert(steps.begin(), std::move(section));
  }
  if (steps[0] == "expect" && !rest.empty()) {
    const bool bound = rest.ends_with(".min") || rest.ends_with(".max");
    steps.emplace_back(rest.substr(0, rest.size() - (bound ? 4 : 0)));
    if (bound) steps.emplace_back(rest.substr(rest.size() - 3));
    return {steps};
  }
  while (!rest.empty()) {
    if (holds_kafka_keys(steps)) {
      steps.emplace_back(rest.starts_with('[') && rest.ends_with(']') ? rest.substr(1, rest.size() - 2) : rest);
      return {steps, true};
    }
    if (steps.size() == 5 && steps[2] == "topics" && steps[4] != "assignment") {
      throw InputError(where, fmt::format("a topic has no key '{}' with keys in it", steps[4]),
                       suggest(steps[4], {"config"}, "put a name with dots in brackets, as in topics[a.b].partitions"));
    }
    if (steps.size() == most_steps) throw InputError(where, "no setting has so long a path", "shorten it");
    steps.push_back(take_step(rest, where));
  }
  return {steps};
}

Node value_for(const Path& path, std::string_view text, const Location& where) {
  // Only an expectation can be null; anything else is taken away.
  if (text == "null") return {.kind = path.is_expectation() ? Kind::null : Kind::unset, .where = where};
  // A pattern or a description may start with a bracket.
  const bool plain = path.kafka_key || path.steps == Words{"description"};
  if (!plain && text.find_first_of("[{\"'") == 0) return parse_flow_value(text, where);
  return {.kind = Kind::scalar, .where = where, .text = std::string(text)};
}

// The member or item that a step names; a map gains it if need be.
Node& descend(Node& parent, const std::string& step, const Location& where) {
  if (parent.is(Kind::list)) {
    const auto index = parse_integer(step).value_or(-1);
    if (index >= 0 && index < std::ssize(parent.children)) return parent.children[static_cast<std::size_t>(index)];
    throw InputError(where, fmt::format("the list `{}` has no item '{}'", parent.key, step),
                     "count its items from 0, or set the whole list, as in [1, 2]");
  }
  if (parent.is(Kind::scalar)) {
    throw InputError(where, fmt::format("`{}` is one value, with no key '{}' in it", parent.key, step),
                     fmt::format("end the path at `{}`", parent.key));
  }
  parent.kind = Kind::map;
  const auto found = std::ranges::find(parent.children, step, &Node::key);
  if (found != parent.children.end()) return *found;
  parent.children.push_back({.key = step, .where = where});
  return parent.children.back();
}

}  // namespace

Words steps_of(const Node& root, std::string_view path, const Location& where) {
  return resolve(root, path, where).steps;
}

void apply_override(Node& root, std::string_view setting) {
  setting = trim(setting);
  // Only the path is ever shown, since the value may be a secret.
  const auto path_text = setting.substr(0, setting.find_first_of("=: \t"));
  const Location where{fmt::format("--set {}", path_text)};
  const auto rest = trim(setting.substr(path_text.size()));
  if (!rest.starts_with('=')) throw InputError(where, "no = follows the path", "write PATH=VALUE, as in dr.tasks=8");

  const auto path = resolve(root, path_text, where);
  auto value = value_for(path, trim(rest.substr(1)), where);
  Node* parent = nullptr;
  Node* node = &root;
  for (const auto& step : path.steps) {
    // A bound replaces an exact expectation.
    if (path.steps[0] == "expect" && node->is(Kind::scalar)) *node = {.key = node->key, .where = where};
    parent = std::exchange(node, &descend(*node, step, where));
  }
  if (value.is(Kind::unset) && node->is(Kind::null) && path.is_named_thing()) {
    throw InputError(where, fmt::format("`{}` has no '{}' to remove", parent->key, node->key), "check the name");
  }
  value.key = node->key;
  if (value.is(Kind::list)) std::ranges::for_each(value.children, [&](Node& item) { item.key = value.key; });
  *node = std::move(value);
  // librdkafka has several names for one setting, and the last entry wins.
  if (path.kafka_key) std::rotate(node, node + 1, parent->children.data() + parent->children.size());
}

}  // namespace mirrorlab::reader
