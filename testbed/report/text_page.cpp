#include "testbed/report/text_page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace mirrorlab::report {

void TextPage::code(std::string_view text) {
  for (text = trim(text); !text.empty();) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    page_.unwrapped(fmt::format("    {}", line.substr(0, line.find_last_not_of("\r\t") + 1)));
  }
}

void TextPage::table(const Row& header, std::vector<Row> rows) {
  rows.insert(rows.begin(), header);
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < header.size(); ++column) {
    int width = 0;
    for (const auto& line : lines) width = std::max(width, width_of(line));
    for (std::size_t row = 0; row < rows.size(); ++row)
      lines[row].append(width + 2 - width_of(lines[row]), ' ').append(rows[row][column]);
  }
  for (const auto& line : lines) page_.unwrapped(line.substr(0, line.find_last_not_of(' ') + 1));
}

}  // namespace mirrorlab::report
