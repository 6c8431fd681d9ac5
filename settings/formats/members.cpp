#include "settings/formats/members.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings {
namespace {

using Kind = Node::Kind;

std::string shown(const Node& member) { return shown_key({member.key, "value"}); }

std::string_view name_of(Kind kind) {
  if (kind == Kind::scalar) return "one value";
  return kind == Kind::list ? "a list" : "a map";
}

}  // namespace

void replace_member(Node& map, Node member, Remarks remarks) {
  Node& loser = *std::ranges::find(map.children, member.key, &Node::key);
  remarks.warn({Flaw::overridden, loser.where,
                fmt::format("{} is set again on line {}, which wins", shown(loser), member.where.line),
                "remove one of the two"});
  loser = std::move(member);
}

const Node* member_of(const Node* map, std::string_view key, Kind kind) {
  const Node* member = map != nullptr ? map->find(key) : nullptr;
  if (member == nullptr || member->is(Kind::null)) return nullptr;
  if (member->is(kind)) return member;
  member->refuse(fmt::format("{} holds {}, and must hold {}", key, name_of(member->kind), name_of(kind)),
                 "check the brackets, dashes and indentation here");
}

Entry entry_of(const Node& member) { return {member.key, member.text, member.where}; }

void warn_of_strays(const Node& map, std::string_view what, std::initializer_list<std::string_view> fields,
                    Remarks remarks) {
  for (const Node& member : map.children) {
    if (std::ranges::find(fields, member.key) != fields.end()) continue;
    std::string fix = "remove it, or check its indentation";
    if (const auto near = nearest(member.key, {fields.begin(), fields.end()})) {
      fix = "write " + *near;
    } else if (member.key.find('.') != std::string::npos && std::ranges::count(fields, "config") > 0) {
      fix = "move it into config";
    }
    remarks.warn({Flaw::unknown_key, member.where,
                  fmt::format("{} is ignored: it is not a field of {}", shown(member), what), fix});
  }
}

Entries config_entries(const Node* map, Remarks remarks) {
  Entries entries;
  if (map == nullptr) return entries;
  for (const Node& member : map->children) {
    if (member.is(Kind::scalar)) {
      entries.push_back(entry_of(member));
    } else if (member.is(Kind::null)) {
      remarks.warn({Flaw::idle_setting, member.where, fmt::format("{} is ignored: it has no value", shown(member)),
                    "give it one; an empty value is written \"\""});
    } else {
      member.refuse(fmt::format("{} holds {}, and Connect takes only text, numbers and booleans", shown(member),
                                name_of(member.kind)),
                    member.is(Kind::list) ? "write the items as one text, with commas between"
                                          : "write each key in full, with dots between its words");
    }
  }
  return entries;
}

}  // namespace mirrorlab::settings
