#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "settings/aerospike/keys.hpp"
#include "settings/setting.hpp"

// An aerospike.conf, read as the server reads it. The server stops at the first problem; this notes each and goes on.
namespace mirrorlab::settings::aerospike {

enum class Flaw {
  // These stop the server.
  syntax,
  unknown_key,
  other_release,
  bad_value,
  // These do not.
  ignored,
  overridden,
  misread_unit,
};

struct Problem {
  Flaw flaw{};
  std::string key;
  Diagnostic diagnostic;

  [[nodiscard]] bool is_fatal() const { return flaw <= Flaw::bad_value; }
};

// One line with a key that is known in its block, or a block with the lines in it.
struct Directive {
  const Key* key = nullptr;  // Null for the file as a whole.
  std::vector<std::string> values;
  Location where;
  bool usable = true;  // False for a bad value, a placeholder, or a key of another release.
  std::vector<Directive> inside;

  // The last with this key, since that one counts; null if there is none.
  [[nodiscard]] const Directive* find(std::string_view name) const;
  [[nodiscard]] std::vector<const Directive*> all(std::string_view name) const;
  // In the last block of this name that has the key.
  [[nodiscard]] const Directive* find(std::string_view block, std::string_view name) const;

  [[nodiscard]] std::string word() const { return values.empty() ? "" : values.front(); }
  // Both are empty unless it is usable. The number of a path with a size is the size.
  [[nodiscard]] std::optional<bool> flag() const;
  [[nodiscard]] std::optional<std::int64_t> number() const;
};

struct Conf {
  Version version;
  bool has_new_xdr = false;  // It has a `dc` block, as from 5.0.
  bool has_placeholder_lines = false;
  Directive top;
  std::vector<Problem> problems;  // In the order of their lines.
};

// Without a version, a file with the old XDR's keys is read as 4.9, and any other as the release that it fits best.
Conf read_conf(std::string_view bytes, const std::string& file, std::optional<Version> version = {});

// Adds a key that comes without its block, as from a scenario, to each block of the file where it belongs.
void add_loose_key(Conf& conf, const Entry& entry);

// "4.9", or with all four of Aerospike's numbers. Throws unless it is a release whose keys are known.
Version parse_release(std::string_view text, const Location& where);

}  // namespace mirrorlab::settings::aerospike
