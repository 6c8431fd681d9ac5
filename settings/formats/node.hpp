#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace mirrorlab::settings {

inline bool is_override(const Location& where) { return where.line == 0 && where.file.starts_with("--set"); }

// A YAML or JSON value that knows where it was written. Aliases are copies, so changing one node changes no other.
struct Node {
  // `unset` is a key that --set took away. It stays, so that a misspelt one is still reported.
  enum class Kind { null, unset, scalar, list, map };

  Kind kind = Kind::null;
  std::string key;  // An item of a list has the list's.
  Location where;   // Of the key.
  std::string text;
  std::vector<Node> children;

  [[nodiscard]] bool is(Kind wanted) const { return kind == wanted; }
  [[nodiscard]] bool is_override() const { return settings::is_override(where); }

  // A map's member, unless it is absent or unset.
  [[nodiscard]] const Node* find(std::string_view name) const {
    if (!is(Kind::map)) return nullptr;
    for (const auto& child : children) {
      if (child.key == name && !child.is(Kind::unset)) return &child;
    }
    return nullptr;
  }

  [[noreturn]] void refuse(std::string cause, std::string fix) const {
    throw InputError(where, std::move(cause), std::move(fix));
  }
};

}  // namespace mirrorlab::settings
