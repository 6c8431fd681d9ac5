#include "experiment/reader/csv.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/limits.hpp"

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

void require_few(std::size_t count, int most, std::string_view noun, const Location& where) {
  if (std::cmp_less_equal(count, most)) return;
  throw InputError(where, "this table has over " + counted(most, noun), "check that it is the right file");
}

CsvRow take_row(std::string_view& text, char separator, const Location& where) {
  CsvRow row{.line = where.line};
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
    require_few(row.cells.size(), limits::csv_columns, "column", where);
    more = end != npos && text[end] == separator;
    text.remove_prefix(end == npos ? text.size() : end + 1);
  }
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  row.cells.shrink_to_fit();
  return row;
}

}  // namespace

std::vector<CsvRow> parse_csv(std::string_view text, char separator, const std::string& file) {
  std::vector<CsvRow> rows;
  std::size_t cells = 0;
  for (Location where{file, 1}; !text.empty();) {
    const auto before = text;
    auto row = take_row(text, separator, where);
    require_few(cells += row.cells.size(), limits::csv_cells, "cell", where);
    if (!row.cells.empty() || row.unclosed) rows.push_back(std::move(row));
    require_few(rows.size(), limits::csv_rows, "row", where);
    where.line += static_cast<int>(std::ranges::count(before.substr(0, before.size() - text.size()), '\n'));
  }
  return rows;
}

}  // namespace mirrorlab::reader
