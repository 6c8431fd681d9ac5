#include "testbed/plan/files/tree_edit.hpp"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <span>

#include "base/text.hpp"
#include "settings/secrets.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::plan {
namespace {

using Leaves = std::map<Steps, std::string>;

// Calls visit(step, key, value) for each member or item. An item's key is the item.
template <typename Visit>
void for_each_child(const YAML::Node& node, const Visit& visit) {
  int index = 0;
  for (const auto& child : node) {
    if (node.IsMap()) visit(child.first.Scalar(), child.first, child.second);
    if (node.IsSequence()) visit(std::to_string(index++), child, child);
  }
}

void gather(const YAML::Node& node, Steps& path, Leaves& leaves) {
  if (node.IsScalar()) leaves[path] = node.Scalar();
  for_each_child(node, [&](const std::string& step, const YAML::Node& /*key*/, const YAML::Node& value) {
    path.push_back(step);
    gather(value, path, leaves);
    path.pop_back();
  });
}

class Tree {
 public:
  explicit Tree(const Draft& draft)
      : text_(draft.text()),
        newline_(draft.newline()),
        skipped_(text_.starts_with(settings::byte_order_mark) ? settings::byte_order_mark.size() : 0),
        documents_(YAML::NodeType::Sequence) {
    for (const auto& document : YAML::LoadAll(text_.substr(skipped_))) documents_.push_back(document);
  }

  [[nodiscard]] Leaves leaves() const {
    Leaves leaves;
    Steps path;
    gather(documents_, path, leaves);
    return leaves;
  }

  [[nodiscard]] Steps path_of(const std::string& key, std::size_t before) const {
    Steps found{"0"};
    Steps path;
    if (!key.empty()) find(documents_, key, before, path, found);
    return found;
  }

  bool set(Draft& draft, const Steps& steps, const std::string& value) const {
    return set(draft, documents_, steps, value);
  }

 private:
  [[nodiscard]] std::size_t position_of(const YAML::Node& node) const { return skipped_ + node.Mark().pos; }
  [[nodiscard]] bool is_quoted(const YAML::Node& node) const {
    return text_[position_of(node)] == '"' || text_[position_of(node)] == '\'';
  }

  // Empty unless the scalar stands there just as it reads.
  [[nodiscard]] std::optional<std::size_t> end_of(const YAML::Node& node) const {
    const std::size_t quote = node.IsScalar() && is_quoted(node) ? 1 : 0;
    if (!node.IsScalar() || text_.compare(position_of(node) + quote, node.Scalar().size(), node.Scalar()) != 0)
      return std::nullopt;
    return position_of(node) + node.Scalar().size() + 2 * quote;
  }

  [[nodiscard]] std::string_view before_on_line(const YAML::Node& node) const {
    const auto before = std::string_view(text_).substr(0, position_of(node));
    return before.substr(before.rfind('\n') + 1);
  }

  void find(const YAML::Node& node, const std::string& wanted, std::size_t before, Steps& path, Steps& found) const {
    for_each_child(node, [&](const std::string& step, const YAML::Node& key, const YAML::Node& value) {
      if (node.IsMap() && step == wanted) {
        if (position_of(key) < before) found = path;
        return;
      }
      path.push_back(step);
      find(value, wanted, before, path, found);
      path.pop_back();
    });
  }

  bool set(Draft& draft, const YAML::Node& node, std::span<const std::string> steps, const std::string& value) const {
    if (steps.empty()) {
      const auto end = end_of(node);
      if (end) draft.replace(*end - node.Scalar().size() - (is_quoted(node) ? 1 : 0), node.Scalar().size(), value);
      return end.has_value();
    }
    std::optional<bool> done;
    bool merges = false;
    for_each_child(node, [&](const std::string& step, const YAML::Node& /*key*/, const YAML::Node& child) {
      if (step == steps.front() && !done) done = set(draft, child, steps.subspan(1), value);
      merges = merges || step == "<<";
    });
    if (done) return *done;
    // A new map would hide the whole of one that is merged in.
    if (!node.IsMap() || (merges && steps.size() > 1)) return false;
    insert(draft, node, steps, value);
    return true;
  }

  static std::string member(std::span<const std::string> steps, const std::string& value, bool json) {
    const char* quote = json ? "\"" : "";
    if (steps.size() == 1) return fmt::format("{0}{1}{0}: {0}{2}{0}", quote, steps.front(), value);
    return fmt::format("{0}{1}{0}: {{{2}}}", quote, steps.front(), member(steps.subspan(1), value, json));
  }

  // After the last member that has a simple value and no secret, or else before the first.
  void insert(Draft& draft, const YAML::Node& map, std::span<const std::string> steps, const std::string& value) const {
    const auto start = text_.find_first_not_of(" \t\r\n", skipped_);
    const std::string added = member(steps, value, text_[start] == '{' || text_[start] == '[');
    if (map.size() == 0) return draft.replace(text_.find('{', position_of(map)) + 1, 0, added);

    std::optional<std::size_t> after;
    std::string lead(before_on_line(map.begin()->first));
    for (const auto& one : map) {
      const auto end = end_of(one.second);
      if (!end || one.second.Mark().line != one.first.Mark().line || settings::mentions_secret(one.first.Scalar()))
        continue;
      after = end;
      lead = before_on_line(one.first);
    }
    const bool flow = map.Style() == YAML::EmitterStyle::Flow;
    const std::string gap = !flow                ? newline_ + std::string(lead.size(), ' ')
                            : trim(lead).empty() ? newline_ + lead
                                                 : " ";
    if (!after) return draft.replace(position_of(map.begin()->first), 0, added + (flow ? "," : "") + gap);
    if (flow) return draft.replace(*after, 0, "," + gap + added);
    draft.replace(std::min(text_.find_first_of("\r\n", *after), text_.size()), 0, gap + added);
  }

  std::string text_;
  std::string newline_;
  std::size_t skipped_;
  YAML::Node documents_;
};

}  // namespace

bool set_in_tree(Draft& draft, const Landmark& start, const Steps& steps, const std::string& value) {
  // Its positions count the bytes of UTF-8.
  if (draft.text().find('\0') != std::string::npos) return false;
  try {
    const Tree tree(draft);
    Steps path = tree.path_of(start.key, draft.span_of(start.line).second);
    path.insert(path.end(), steps.begin(), steps.end());
    Leaves wanted = tree.leaves();
    wanted[path] = value;
    Draft edited = draft;
    if (!tree.set(edited, path, value) || Tree(edited).leaves() != wanted) return false;
    draft = std::move(edited);
    return true;
  } catch (const YAML::Exception&) {
    return false;
  }
}

}  // namespace mirrorlab::plan
