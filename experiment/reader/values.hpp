#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "experiment/quantity.hpp"
#include "experiment/reader/node.hpp"
#include "settings/setting.hpp"

// Typed values from nodes. Each function throws an InputError that names the node's place and key.
namespace mirrorlab::reader {

using Words = std::vector<std::string>;

// "did you mean 'x'?" if a choice is near the word; else `otherwise`, or a list of the choices.
std::string suggest(std::string_view word, const Words& choices, std::string_view otherwise = {});

// The first few, and how many more there are.
std::string some_of(const Words& words);

// Of two values that conflict, the one to cite: the first, unless only the second came from --set.
const Node& blame(const Node& first, const Node* second);

std::string text_of(const Node& node);

// Runs a parser of quantity.hpp, or one like it, and puts the key in front of its complaint.
template <typename Parser>
auto parsed(const Node& node, Parser parse) {
  const auto text = text_of(node);
  try {
    return parse(text, node.where);
  } catch (const InputError& error) {
    node.refuse(node.key + ": " + error.diagnostic().cause, error.diagnostic().fix);
  }
}

int whole_of(const Node& node, int least, int most);
double number_of(const Node& node, double least, double most);
Duration duration_of(const Node& node);
Duration positive_duration_of(const Node& node);
std::optional<Duration> positive_duration_or_never(const Node& node);
Bytes size_of(const Node& node, Bytes least);
BytesPerSecond bandwidth_of(const Node& node);
double loss_of(const Node& node);
Bytes record_size_of(const Node& node);
double compression_ratio_of(const Node& node);
bool flag_of(const Node& node);
std::string word_of(const Node& node, const Words& choices);

// `formats` is a plural, and its versions count from 1. Call it first, since another version may have other keys.
void require_version(const Node& version, std::string_view formats, int newest);

// A map's members, without those that are unset. An empty value counts as an empty map.
std::vector<const Node*> members_of(const Node& node);
std::vector<const Node*> items_of(const Node& node);
// A list's items, or the one value that stands in its place.
std::vector<const Node*> one_or_more(const Node& node);

// A map of Kafka's own keys, if there is one.
settings::Entries entries_of(const Node* node);

// A map with a fixed set of keys.
class Section {
 public:
  // `what` names it in errors: "link 'wan'".
  Section(const Node& node, std::string what, const Words& keys);

  [[nodiscard]] const Node& node() const { return *node_; }
  [[nodiscard]] const std::string& what() const { return what_; }
  [[nodiscard]] const Node* find(std::string_view key) const { return node_->find(key); }
  [[nodiscard]] const Node& require(std::string_view key, std::string_view example) const;
  [[noreturn]] void refuse_missing(std::string_view key, std::string_view example) const;

 private:
  const Node* node_;
  std::string what_;
};

}  // namespace mirrorlab::reader
