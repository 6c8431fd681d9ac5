#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "testbed/report/style.hpp"

namespace mirrorlab::report {

// Text for a terminal. All that is put on it is made printable.
class Page {
 public:
  static constexpr int width = 100;
  using Rows = std::vector<std::pair<std::string, std::string>>;

  explicit Page(Style style) : style_(style) {}

  // One blank line, unless the page is empty or ends in one.
  void gap();
  void heading(std::string_view text);
  void unwrapped(std::string_view text, Tone tone = Tone::plain);

  // Wraps `text` after `lead`, and indents the later lines as far.
  void wrapped(std::string_view lead, std::string_view text, Tone tone = Tone::plain);

  // Terms, each with its wrapped meaning beside it.
  void definitions(const Rows& rows);

  // Names and short values, down as many columns as fit.
  void grid(const Rows& rows);

  [[nodiscard]] Style style() const { return style_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  Style style_;
  std::string text_;
};

}  // namespace mirrorlab::report
