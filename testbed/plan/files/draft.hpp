#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mirrorlab::plan {

// A user's file while it is edited. It remembers what each line was, so the difference needs no search.
class Draft {
 public:
  explicit Draft(std::string_view bytes);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] const char* newline() const { return crlf_ ? "\r\n" : "\n"; }
  // Where what was that line of the file, from 1, now starts and ends in text().
  [[nodiscard]] std::pair<std::size_t, std::size_t> span_of(int line) const;

  // Within one line.
  void replace(std::size_t position, std::size_t length, std::string_view with);
  void append_line(std::string_view line);

  // Those of a unified diff. They have no lines of context, since any of those may hold a password.
  [[nodiscard]] std::string hunks() const;

 private:
  struct Line {
    std::string before;
    std::string after;  // It may have become several.
  };

  std::vector<Line> lines_;  // The last has no newline, and may be empty.
  bool crlf_ = false;
};

// Sets a key of a Java properties file: on its line, if that is given and is a plain one, and else at the end.
void set_property(Draft& draft, int line, std::string_view old_value, std::string_view key, std::string_view value);

// Sets a key of an aerospike.conf: on its line, if that is given, and else first in `block`. False if there is none.
bool set_directive(Draft& draft, int line, std::string_view block, std::string_view key, std::string_view value);

}  // namespace mirrorlab::plan
