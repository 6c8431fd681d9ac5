#pragma once

#include "testbed/report/page.hpp"

namespace mirrorlab::report {

// What HtmlPage offers, on a terminal, so that one template can write to either.
class TextPage {
 public:
  using Row = std::vector<std::string>;

  explicit TextPage(Style style) : page_(style) {}

  void headline(std::string_view text, Tone tone) { page_.wrapped("", text, tone); }
  void heading(std::string_view text) { page_.heading(text); }
  void paragraph(std::string_view text, Tone tone = Tone::plain) { page_.wrapped("  ", text, tone); }
  void code(std::string_view text);
  void table(const Row& header, std::vector<Row> rows);

  [[nodiscard]] const std::string& text() const { return page_.text(); }

 private:
  Page page_;
};

}  // namespace mirrorlab::report
