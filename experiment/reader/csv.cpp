#include "experiment/reader/csv.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace mirrorlab::reader {
namespace {

constexpr auto npos = std::string_view::npos;

std::string trimmed(std::string_view cell) {
  constexpr std::string_view no_break_space = "\u00a0";
  for (cell = trim(cell); cell.starts_with(no_break_space);) cell = trim(cell.substr(no_break_space.size()));
  while (cell.ends_with(no_break_space)) cell = trim(cell.substr(0, cell.size() - no_break_space.size()));
  return std::string(cell);
}

// Takes a quoted part off the front of `text`; false if it never ends.
bool take_quoted(std::string_view& text, std::string& cell) {
  while (text.starts_with('"')) {
    const auto close = text.find('"', 1);
    if (close == npos) return false;
    cell += text.substr(1, close - 1);
    text.remove_prefix(close + 1);
    if (text.starts_with('"')) cell += '"';
  }
  return true;
}

CsvRow take_row(std::string_view& text, char separator) {
  CsvRow row;
  const std::string ends{separator, '\n'};
  for (bool more = true; more;) {
    std::string cell;
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    if (!take_quoted(text, cell)) {
      row.unclosed = true;
      text.remove_prefix(text.size());
    }
    const auto end = text.find_first_of(ends);
    row.cells.push_back(trimmed(cell.append(text.substr(0, end))));
    more = end != npos && text[end] == separator;
    text.remove_prefix(end == npos ? text.size() : end + 1);
  }
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  return row;
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  for (int line = 1; !text.empty();) {
    const auto before = text;
    auto row = take_row(text, separator);
    row.line = line;
    line += static_cast<int>(std::ranges::count(before.substr(0, before.size() - text.size()), '\n'));
    if (!row.cells.empty() || row.unclosed) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace mirrorlab::reader
