#pragma once

#include <initializer_list>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "base/version.hpp"
#include "settings/formats/syntax.hpp"
#include "testbed/check/request.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

// A number that the files do not give. Every comparison with it is false, so a rule that needs it stays quiet.
inline constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

[[nodiscard]] inline bool is_known(double number) { return number > -std::numeric_limits<double>::infinity(); }

using settings::Syntax;

// One key and value as they stand in a file of that syntax.
std::string line_in(Syntax syntax, std::string_view key, std::string_view value);

// One value that a program runs with. Its place is the line that set it, or else the whole file.
struct Setting : Place {
  enum class Source { preset, imposed, derived, user };

  std::string name;  // Without prefixes.
  std::string_view alias;
  std::string value;  // Trimmed. It may be a secret: text() is for messages.
  Source source = Source::preset;
  bool known = true;  // Not so for a placeholder or an invalid value.

  [[nodiscard]] bool is_set() const { return source == Source::user; }
  [[nodiscard]] bool is(std::string_view word) const;  // In either case.
  [[nodiscard]] double number() const;
  [[nodiscard]] std::vector<std::string> list() const;

  // "acks=1" in the user's spelling, or "acks=all (the default)".
  [[nodiscard]] std::string text() const;
};

// A broker, client, worker or connector, with all that it is given.
struct Program {
  std::string name;  // As in "east->west.producer".
  std::string file;
  Version version;
  bool is_java = true;
  bool has_address = true;  // Not so for a client of Connect, which takes that and its security from elsewhere.
  Side side = Side::unstated;
  Syntax syntax = Syntax::properties;
  std::string prefix;   // What a key needs before it to reach this program,
  std::string section;  // and where it must stand, if that could be in doubt.
  std::vector<Setting> settings;

  // By name or alias. Empty, and no number, if it has no value.
  [[nodiscard]] Setting operator[](std::string_view key) const;

  // Of the first of these that the user set, or else the whole file.
  [[nodiscard]] Place place(std::initializer_list<std::string_view> keys = {}) const;

  // The line that gives `key` this value, as a fix would quote it.
  [[nodiscard]] std::string line(std::string_view key, std::string_view value) const;
  [[nodiscard]] std::string line(std::string_view key, double value) const;
};

}  // namespace mirrorlab::check
