#include "experiment/reader/values.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "experiment/files.hpp"
#include "experiment/reader/limits.hpp"

namespace mirrorlab::reader {
namespace {

using Kind = Node::Kind;

[[noreturn]] void refuse_value(const Node& node, std::string_view why, std::string fix) {
  node.refuse(fmt::format("{}: '{:.80}' {}", node.key, node.text, why), std::move(fix));
}

std::string listed(const Words& words, std::size_t most) {
  if (words.size() <= most) return join(words, ", ");
  const Words first(words.begin(), words.begin() + static_cast<std::ptrdiff_t>(most));
  return fmt::format("{} and {} more", join(first, ", "), words.size() - most);
}

[[noreturn]] void refuse_key(const Node& member, const std::string& what, const Words& keys) {
  // What follows a separator was meant as a value, and may be a secret.
  const auto key = member.key.substr(0, member.key.find_first_of(":="));
  const auto cause = fmt::format("{} has no key '{:.80}{}'", what, key, key == member.key ? "" : "...");
  if (key != member.key) member.refuse(cause, "write key: value, with a space after the colon");
  if (key.find("\u00a0") != std::string::npos) member.refuse(cause, "replace the no-break spaces with plain ones");
  const auto choices = "its keys are " + join(keys, ", ");
  if (member.is(Kind::null) && !nearest(key, keys)) {
    member.refuse(cause, "if this is the rest of a value, remove the comma before it or quote the value; " + choices);
  }
  const auto map = std::ranges::find_if(keys, [](const auto& name) { return name == "config" || name == "producer"; });
  if (key.find('.') != std::string::npos && map != keys.end()) {
    member.refuse(cause, suggest(key, keys, fmt::format("put Kafka's own keys in a map such as `{}`", *map)));
  }
  member.refuse(cause, suggest(key, keys, choices));
}

}  // namespace

std::string suggest(std::string_view word, const Words& choices, std::string_view otherwise) {
  if (const auto near = nearest(word, choices)) return fmt::format("did you mean '{}'?", *near);
  if (!otherwise.empty()) return std::string(otherwise);
  return choices.empty() ? "declare one first" : "write one of " + listed(choices, 32);
}

std::string some_of(const Words& words) { return listed(words, 4); }

const Node& blame(const Node& first, const Node* second) {
  return second != nullptr && second->is_override() && !first.is_override() ? *second : first;
}

std::string text_of(const Node& node) {
  if (node.is(Kind::list) || node.is(Kind::map)) {
    node.refuse(fmt::format("`{}` takes one value, not a {}", node.key, node.is(Kind::map) ? "map" : "list"),
                "write one value, in quotes if it holds brackets or a colon");
  }
  const auto text = trim(node.text);
  if (text.empty()) node.refuse(fmt::format("`{}` has no value", node.key), "give it one, or remove the key");
  return std::string(text);
}

int whole_of(const Node& node, int least, int most) {
  return static_cast<int>(parsed(
      node, [&](std::string_view text, const Location& where) { return parse_whole(text, where, least, most); }));
}

double number_of(const Node& node, double least, double most) {
  const double number = parsed(node, parse_number);
  if (number < least || number > most) {
    refuse_value(node, "is out of range", fmt::format("write a number from {} to {}", least, most));
  }
  return number;
}

Duration duration_of(const Node& node) { return parsed(node, parse_duration); }

Duration positive_duration_of(const Node& node) {
  const auto duration = duration_of(node);
  if (duration < 1us) refuse_value(node, "is too short", "write at least 1 us");
  return duration;
}

std::optional<Duration> positive_duration_or_never(const Node& node) {
  if (text_of(node) == "never") return std::nullopt;
  return positive_duration_of(node);
}

Bytes size_of(const Node& node, Bytes least) {
  const auto size = parsed(node, parse_bytes);
  if (size < least) refuse_value(node, "is too small", fmt::format("write at least {} B", least));
  return size;
}

BytesPerSecond bandwidth_of(const Node& node) {
  const auto rate = parsed(node, parse_rate);
  if (rate < 1) refuse_value(node, "would carry nothing", "write at least 1 B/s; use a fault to stop traffic");
  return rate;
}

double loss_of(const Node& node) {
  const double loss = parsed(node, parse_share);
  if (loss >= 1) refuse_value(node, "loses every packet", "write under 100%, as in 1%, or use a link_cut fault");
  return loss;
}

Bytes record_size_of(const Node& node) {
  const auto size = size_of(node, 1);
  if (size > limits::record_size) refuse_value(node, "is too large for a record", "write at most 1 GiB");
  return size;
}

double compression_ratio_of(const Node& node) {
  const double ratio = parsed(node, parse_number);
  if (ratio > 0 && ratio < 1) {
    refuse_value(node, "is below 1, but this is the uncompressed size over the compressed size",
                 fmt::format("write the inverse, {:.3g}", 1 / ratio));
  }
  return number_of(node, 1, 1000);
}

bool flag_of(const Node& node) {
  const auto word = lowercase(text_of(node));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse_value(node, "is neither true nor false", "write true or false");
}

std::string word_of(const Node& node, const Words& choices) {
  auto word = text_of(node);
  if (std::ranges::find(choices, word) == choices.end()) refuse_value(node, "is not known", suggest(word, choices));
  return word;
}

void require_version(const Node& version, std::string_view formats, int newest) {
  const auto text = text_of(version);
  const auto number = parse_integer(text.ends_with(".0") ? text.substr(0, text.size() - 2) : text).value_or(0);
  if (number >= 1 && number <= newest) return;
  version.refuse(fmt::format("this release cannot read {} of version '{:.80}'", formats, text),
                 number > newest ? fmt::format("use a newer Mirrorlab; this one reads up to version {}", newest)
                                 : fmt::format("write version: {}", newest));
}

std::vector<const Node*> members_of(const Node& node) {
  if (node.is(Kind::scalar) || node.is(Kind::list)) {
    node.refuse(fmt::format("`{}` takes keys with values", node.key),
                "write {key: value, ...}, or one key: value on each indented line, with no dashes");
  }
  std::vector<const Node*> members;
  for (const auto& child : node.children) {
    if (!child.is(Kind::unset)) members.push_back(&child);
  }
  return members;
}

std::vector<const Node*> items_of(const Node& node) {
  if (!node.is(Kind::list)) node.refuse(fmt::format("`{}` takes a list here", node.key), "write [first, second, ...]");
  std::vector<const Node*> items;
  for (const auto& child : node.children) {
    if (!child.is(Kind::unset)) items.push_back(&child);
  }
  return items;
}

std::vector<const Node*> one_or_more(const Node& node) {
  return node.is(Kind::list) ? items_of(node) : std::vector{&node};
}

settings::Entries entries_of(const Node* node) {
  settings::Entries entries;
  if (node == nullptr) return entries;
  require_few_settings(node->children.size(), node->where);
  for (const auto* member : members_of(*node)) {
    if (member->is(Kind::null)) {
      // The key is not shown: it may be the tail of a password that holds a comma.
      member->refuse(fmt::format("an entry of `{}` has no value", node->key),
                     R"(write key: value with a space after the colon, quote a value with commas, or write "")");
    }
    if (member->is(Kind::map)) {
      member->refuse(fmt::format("`{}` takes one value, not a map", member->key),
                     "write the whole key with its dots, and quote a value that holds braces");
    }
    Words values;
    for (const auto* item : one_or_more(*member)) {
      values.push_back(item->is(Kind::scalar) ? std::string(trim(item->text)) : text_of(*item));
    }
    entries.push_back({member->key, join(values, ","), member->where});
  }
  return entries;
}

Section::Section(const Node& node, std::string what, const Words& keys) : node_(&node), what_(std::move(what)) {
  members_of(node);
  for (const auto& member : node.children) {
    if (std::ranges::find(keys, member.key) == keys.end()) refuse_key(member, what_, keys);
  }
}

const Node& Section::require(std::string_view key, std::string_view example) const {
  const auto* member = find(key);
  if (member == nullptr) refuse_missing(key, example);
  return *member;
}

void Section::refuse_missing(std::string_view key, std::string_view example) const {
  node_->refuse(fmt::format("{} lacks `{}`", what_, key), fmt::format("add it, as in {}: {}", key, example));
}

}  // namespace mirrorlab::reader
