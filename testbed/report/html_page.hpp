#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "testbed/report/style.hpp"
#include "testbed/report/svg_chart.hpp"

namespace mirrorlab::report {

// One HTML file that loads nothing and runs no script. All that is put on it is text, never markup.
class HtmlPage {
 public:
  using Row = std::vector<std::string>;

  explicit HtmlPage(std::string title) : title_(std::move(title)) {}

  // Large, for what a reader must see first.
  void headline(std::string_view text, Tone tone);
  void heading(std::string_view text);
  void paragraph(std::string_view text, Tone tone = Tone::plain);
  // Lines to be copied whole: a command, settings, a diff.
  void code(std::string_view text);
  void list(const std::vector<std::string>& items);
  // A very long one is cut short, and says so.
  void table(const Row& header, const std::vector<Row>& rows);
  // Names and short values, in as many columns as fit.
  void grid(const std::vector<std::pair<std::string, std::string>>& pairs);
  void charts(const std::vector<Chart>& charts);

  // What comes between these two is shown on a click.
  void begin_fold(std::string_view summary);
  void end_fold();

  [[nodiscard]] std::string text() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace mirrorlab::report
