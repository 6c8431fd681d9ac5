#include "settings/formats/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "base/text.hpp"
#include "settings/formats/encoding.hpp"
#include "settings/formats/limits.hpp"
#include "settings/formats/members.hpp"

namespace mirrorlab::settings {
namespace {

using Json = nlohmann::json;
using Kind = Node::Kind;

// A template for envsubst may leave the quotes off a number.
std::string with_placeholders_quoted(std::string_view text) {
  std::string quoted;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!in_string && text.substr(at).starts_with("${")) {
      const auto end = std::min(text.find_first_of("}\"\\\n$", at + 1), text.size() - 1);
      if (text[end] == '}') {
        quoted.append("\"").append(text.substr(at, end + 1 - at)).append("\"");
        at = end;
        continue;
      }
    }
    quoted += text[at];
    if (text[at] == '"') in_string = !in_string;
    if (text[at] == '\\' && at + 1 < text.size()) quoted += text[++at];
  }
  return quoted;
}

// Builds the tree from the parser's events, and takes lines from how far the parser has read.
class JsonBuilder final : public nlohmann::json_sax<Json> {
 public:
  JsonBuilder(std::string text, std::string file, Remarks remarks)
      : text_(std::move(text)), stream_(text_), file_(std::move(file)), remarks_(remarks) {}

  Node build() {
    Json::sax_parse(stream_, this);
    return std::move(root_);
  }

  bool null() override { return add(start(Kind::null)); }
  bool boolean(bool value) override { return scalar(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return scalar(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return scalar(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return scalar(text); }
  bool string(string_t& text) override { return scalar(text); }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(Kind::map); }
  bool start_array(std::size_t /*size*/) override { return open(Kind::list); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& text) override {
    key_ = Node{.key = text, .where = here()};
    require_few_members(++open_.back().members, key_.where);
    return true;
  }

  // The parser's own message quotes the user's text, which may be a secret.
  bool parse_error(std::size_t position, const std::string& token, const Json::exception& error) override {
    const auto read = std::string_view(text_).substr(0, position);
    const auto last = trim(read);
    const auto says = [&](const char* phrase) { return std::string_view(error.what()).find(phrase) != npos; };
    const Location where{
        file_, 1 + static_cast<int>(std::ranges::count(read.substr(0, read.find_last_not_of(" \t\n")), '\n'))};
    const auto refuse = [&](const std::string& cause, const char* fix) {
      throw InputError(where, "this is not valid JSON: " + cause, fix);
    };
    if (says("unexpected end of input")) refuse("it ends before every { and [ is closed", "add what is missing");
    if (says("after backslash")) refuse("a backslash stands alone in a text", "write each backslash twice");
    if (says("control character") || says("closing quote"))
      refuse("a text runs past its line, or holds a tab", "close its quote on this line");
    if (says("UTF-8")) refuse("a text is not in UTF-8", "save the file as UTF-8");
    if (token.ends_with('/') || token.ends_with('#')) refuse("Connect refuses comments", "remove the comment");
    if ((last.ends_with('}') || last.ends_with(']')) && trim(last.substr(0, last.size() - 1)).ends_with(',')) {
      refuse("a comma follows the last member", "remove the comma before this bracket");
    }
    if (says("expected end of input")) refuse("more follows its last bracket", "put several connectors in a [list]");
    refuse("something is missing or stray here",
           "put commas between members, and \"double quotes\" round keys and texts");
    return false;
  }

 private:
  static constexpr auto npos = std::string_view::npos;

  struct Open {
    Node node;
    std::set<std::string> keys;
    std::size_t members = 0;
  };

  Location here() {
    const auto read = static_cast<std::ptrdiff_t>(stream_.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
    line_ += static_cast<int>(std::count(text_.begin() + counted_, text_.begin() + read, '\n'));
    counted_ = read;
    return {file_, line_};
  }

  Node start(Kind kind) {
    const bool is_member = !open_.empty() && open_.back().node.is(Kind::map);
    Node node = is_member ? key_ : Node{.where = here()};
    node.kind = kind;
    return node;
  }

  bool scalar(std::string text) {
    Node node = start(Kind::scalar);
    node.text = std::move(text);
    return add(std::move(node));
  }

  bool open(Kind kind) {
    require_shallow(open_.size() + 1, here());
    open_.push_back({start(kind)});
    return true;
  }

  bool close() {
    Node node = std::move(open_.back().node);
    open_.pop_back();
    return add(std::move(node));
  }

  bool add(Node node) {
    if (open_.empty()) {
      root_ = std::move(node);
    } else if (auto& [parent, keys, members] = open_.back(); parent.is(Kind::list) || keys.insert(node.key).second) {
      parent.children.push_back(std::move(node));
    } else {
      replace_member(parent, std::move(node), remarks_);
    }
    return true;
  }

  std::string text_;
  std::istringstream stream_;
  std::string file_;
  Remarks remarks_;
  std::ptrdiff_t counted_ = 0;
  int line_ = 1;
  Node key_;
  std::vector<Open> open_;
  Node root_;
};

}  // namespace

Node parse_json(std::string_view bytes, const std::string& file, Remarks remarks) {
  require_small_document(bytes.size(), file, "keep only the mirror's connectors in it");
  return JsonBuilder(with_placeholders_quoted(plain_text(bytes, file)), file, remarks).build();
}

std::string json_text(std::string_view text) { return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace mirrorlab::settings
