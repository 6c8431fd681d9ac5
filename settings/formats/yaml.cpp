#include "settings/formats/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "base/text.hpp"
#include "base/units.hpp"
#include "settings/formats/encoding.hpp"
#include "settings/formats/limits.hpp"
#include "settings/formats/members.hpp"

namespace mirrorlab::settings {
namespace {

using Kind = Node::Kind;

constexpr int most_documents = 10'000;
constexpr std::size_t most_tree_bytes = 256 * MiB;

// The parser accepts a quote that stays open to the end of the file, but not one that spans this mark.
constexpr std::string_view end_mark = "\n...\n";

std::set<int> lines_indented_with_tabs(std::string_view text) {
  std::set<int> lines;
  for (int number = 1; !text.empty(); ++number) {
    const auto line = text.substr(0, text.find('\n'));
    const auto start = line.find_first_not_of(" \t");
    if (start != std::string_view::npos && line[start] != '#' && line.find('\t') < start) lines.insert(number);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

// Kubernetes reads YAML 1.1, which has more words for true and false than Kafka has.
std::string as_kubernetes_reads(const std::string& bare) {
  const auto word = lowercase(bare);
  if (word == "yes" || word == "on") return "true";
  return word == "no" || word == "off" ? "false" : bare;
}

struct Rules {
  bool numbered = true;          // False where lines mean nothing to the user.
  Remarks* manifests = nullptr;  // If set, there may be several documents, and a repeated key is only warned of.
};

// Builds the tree from the parser's events.
class Builder final : public YAML::EventHandler {
 public:
  Builder(std::string_view text, std::string file, const Rules& rules)
      : text_(text),
        file_(std::move(file)),
        rules_(rules),
        lines_(static_cast<int>(std::ranges::count(text, '\n')) + (text.ends_with('\n') ? 0 : 1)),
        tabbed_(lines_indented_with_tabs(text)) {}

  std::vector<Node> take() { return std::move(roots_); }

  [[noreturn]] void explain(const YAML::Exception& error) const {
    const int line = error.mark.line + 1;
    if (!tabbed_.empty() && *tabbed_.begin() <= line) refuse_tab(*tabbed_.begin());
    if (runaway_quote_ > 0) throw InputError(at(runaway_quote_), "a quote is never closed on this line", "close it");
    if (error.msg == YAML::ErrorMsg::DOC_IN_SCALAR || error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      throw InputError(at(last_line_), "a quote that opens on this line or soon after is never closed", "close it");
    }
    if (error.msg == YAML::ErrorMsg::END_OF_MAP_FLOW || error.msg == YAML::ErrorMsg::END_OF_SEQ_FLOW) {
      throw InputError(at(open_.empty() ? line : open_.back().line), "a { or [ is not closed where it should be",
                       "close it, put commas between its items, and quote any item that holds : , [ ] { or }");
    }
    if (text_.substr(0, static_cast<std::size_t>(error.mark.pos)).find(":\u00a0") != std::string_view::npos) {
      throw InputError(at(line), "a colon here or above is followed by a no-break space", "type a plain space");
    }
    // What follows a colon in the parser's message is the user's text, which may be a secret.
    throw InputError(at(line), "this is not valid YAML: " + error.msg.substr(0, error.msg.find(':')),
                     "check the indentation here and just above, and quote a value that holds ': ' or starts with a "
                     "symbol");
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(start(Kind::null, mark), anchor); }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    auto node = start(Kind::scalar, mark);
    const bool is_bare_value = tag == "?" && !open_.empty() && open_.back().key;
    node.text = rules_.manifests != nullptr && is_bare_value ? as_kubernetes_reads(value) : value;
    runaway_quote_ = opens_a_long_quote(mark) ? last_line_ : 0;
    add(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    last_line_ = mark.line + 1;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(at(last_line_), "this alias is inside its own anchor", "remove it");
    charge(found->second, open_.size());
    auto node = found->second;
    node.where = at(last_line_);
    add(std::move(node), YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open(Kind::list, mark, anchor, style);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open(Kind::map, mark, anchor, style);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // A list or map whose end is yet to come.
  struct Open {
    Node node;
    int line = 0;
    YAML::anchor_t anchor = YAML::NullAnchor;
    bool flow = false;
    std::optional<Node> key;
    std::map<std::string, Location> keys;
    std::size_t members = 0;
    std::vector<Node> merged;
  };

  [[nodiscard]] Location at(int line) const { return {file_, rules_.numbered ? std::clamp(line, 1, lines_) : 0}; }

  [[nodiscard]] bool opens_a_long_quote(const YAML::Mark& mark) const {
    const auto rest = text_.substr(std::min(static_cast<std::size_t>(mark.pos), text_.size()));
    if (!rest.starts_with('"') && !rest.starts_with('\'')) return false;
    return rest.substr(0, rest.find(rest.front(), 1)).find('\n') != std::string_view::npos;
  }

  [[noreturn]] void refuse_tab(int line) const {
    throw InputError(at(line), "this line is indented with a tab, which YAML forbids", "indent with spaces");
  }

  // Counts a node that is about to be made or copied against the limits.
  void charge(const Node& node, std::size_t depth) {
    require_shallow(depth, at(last_line_));
    tree_bytes_ += sizeof(Node) + file_.size() + node.key.size() + node.text.size();
    if (tree_bytes_ > most_tree_bytes) {
      throw InputError(at(last_line_),
                       fmt::format("with its aliases expanded, the file takes over {} MiB", most_tree_bytes / MiB),
                       "use fewer aliases of aliases; `count` and `topics_file` make many topics");
    }
    for (const auto& child : node.children) charge(child, depth + 1);
  }

  Node start(Kind kind, const YAML::Mark& mark) {
    last_line_ = mark.line + 1;
    if (!roots_.empty() && kind != Kind::null && rules_.manifests == nullptr) {
      throw InputError(at(last_line_), "a second YAML document starts here", "keep one document in a file");
    }
    Node node{.kind = kind, .where = at(last_line_)};
    charge(node, open_.size());
    return node;
  }

  void open(Kind kind, const YAML::Mark& mark, YAML::anchor_t anchor, YAML::EmitterStyle::value style) {
    auto node = start(kind, mark);
    open_.push_back(
        {.node = std::move(node), .line = last_line_, .anchor = anchor, .flow = style == YAML::EmitterStyle::Flow});
  }

  void close() {
    auto closed = std::move(open_.back());
    open_.pop_back();
    // A map's own keys beat merged ones, and an earlier merged map beats a later.
    std::vector<Node> inherited;
    for (auto& map : closed.merged) {
      if (!map.is(Kind::map)) map.refuse("only maps can be merged with <<", "name the anchor of a map");
      for (auto& member : map.children) {
        if (closed.keys.emplace(member.key, member.where).second) inherited.push_back(std::move(member));
      }
    }
    auto& members = closed.node.children;
    members.insert(members.begin(), std::move_iterator(inherited.begin()), std::move_iterator(inherited.end()));
    add(std::move(closed.node), closed.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      charge(node, 0);
      anchors_[anchor] = node;
    }
    if (open_.empty()) {
      if (!node.is(Kind::null)) roots_.push_back(std::move(node));
    } else if (open_.back().node.is(Kind::list)) {
      open_.back().node.children.push_back(std::move(node));
    } else if (auto key = std::exchange(open_.back().key, std::nullopt)) {
      add_member(open_.back(), *key, std::move(node));
    } else {
      if (!open_.back().flow && tabbed_.contains(last_line_)) refuse_tab(last_line_);
      if (!node.is(Kind::scalar)) node.refuse("a key is missing here, or is not a name", "write key: value");
      open_.back().key = std::move(node);
    }
  }

  void add_member(Open& map, const Node& key, Node value) const {
    value.where = key.where;
    if (rules_.manifests != nullptr) require_few_members(++map.members, key.where);
    if (key.text == "<<") {
      if (!value.is(Kind::list)) return map.merged.push_back(std::move(value));
      for (auto& item : value.children) map.merged.push_back(std::move(item));
      return;
    }
    const auto [first, fresh] = map.keys.emplace(key.text, key.where);
    value.key = key.text;
    if (!fresh && rules_.manifests != nullptr) {
      first->second = key.where;
      return replace_member(map.node, std::move(value), *rules_.manifests);
    }
    if (!fresh) {
      const auto name = key.text.substr(0, key.text.find_first_of(":="));  // The rest may be a secret.
      key.refuse(fmt::format("'{}' is given twice, first at {}", name, first->second.text()), "keep one of them");
    }
    map.node.children.push_back(std::move(value));
  }

  std::string_view text_;
  std::string file_;
  Rules rules_;
  int lines_;
  std::set<int> tabbed_;
  int last_line_ = 1;
  int runaway_quote_ = 0;  // The line of the last scalar, if its quotes span lines.
  std::size_t tree_bytes_ = 0;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::vector<Node> roots_;
};

// Items are cited by their list's key. It is cut short because each item holds a copy.
void name_items(Node& node) {
  for (auto& child : node.children) {
    if (node.is(Kind::list)) child.key = node.key.substr(0, 64);
    name_items(child);
  }
}

std::vector<Node> parse(const std::string& text, const std::string& file, const Rules& rules) {
  require_small_document(text.size(), file,
                         rules.manifests != nullptr ? "put the KafkaMirrorMaker2 resource in a file of its own"
                                                    : "list a large fleet's topics in a `topics_file`");
  Builder builder(text, file, rules);
  try {
    std::istringstream stream(text + std::string(end_mark));
    YAML::Parser parser(stream);
    // Empty documents are harmless, but after a stray comma the parser reports them without end.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents < (rules.manifests != nullptr ? most_documents : 8)) continue;
      throw InputError({file},
                       rules.manifests != nullptr ? "this YAML has over " + counted(most_documents, "document")
                                                  : "this is not one YAML document",
                       "remove stray commas and ---");
    }
  } catch (const YAML::Exception& error) {
    builder.explain(error);
  }
  auto roots = builder.take();
  for (auto& root : roots) name_items(root);
  return roots;
}

Node only(std::vector<Node> documents, const Location& empty_at) {
  return documents.empty() ? Node{.where = empty_at} : std::move(documents.front());
}

}  // namespace

Node parse_yaml(std::string_view bytes, const std::string& file) {
  return only(parse(plain_text(bytes, file), file, {}), {file, 1});
}

std::vector<Node> parse_manifests(std::string_view bytes, const std::string& file, Remarks remarks) {
  return parse(plain_text(bytes, file), file, {.manifests = &remarks});
}

Node parse_flow_value(std::string_view text, const Location& where) {
  return only(parse(std::string(text), where.file, {.numbered = false}), {where.file});
}

}  // namespace mirrorlab::settings
