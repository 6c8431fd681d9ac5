#include "testbed/report/page.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace mirrorlab::report {
namespace {

constexpr int widest_lead = 40;
constexpr int most_columns = 3;

std::string blanks(int count) {
  std::string text(std::max(count, 0), ' ');
  return text;
}

// Ends at a blank where there is one, but keeps a number with the unit or noun after it.
std::string_view first_line(std::string_view text, int width) {
  const auto fits = fitting(text, width);
  if (fits.size() == text.size()) return fits;
  for (auto end = fits.size(); end > 0; --end) {
    if (text[end] == ' ' && (text[end - 1] < '0' || text[end - 1] > '9')) return text.substr(0, end);
  }
  return text.substr(0, std::min(fits.size(), text.rfind(' ', fits.size())));
}

std::vector<std::string> in_columns(std::span<const Page::Rows::value_type> rows, std::size_t columns) {
  std::vector<std::string> lines((rows.size() + columns - 1) / columns);
  for (std::string_view margin = "  "; !rows.empty(); margin = "      ") {
    const auto column = rows.first(std::min(lines.size(), rows.size()));
    int width = 0;
    for (const auto& [name, value] : column) width = std::max(width, width_of(name) + 2 + width_of(value));
    auto line = lines.begin();
    for (const auto& [name, value] : column) {
      *line++ += std::string(margin) + name + blanks(width - width_of(name) - width_of(value)) + value;
    }
    rows = rows.subspan(column.size());
  }
  return lines;
}

}  // namespace

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::heading(std::string_view text) {
  gap();
  wrapped("", text, Tone::heading);
}

void Page::unwrapped(std::string_view text, Tone tone) { text_ += paint(printable(text, style_), tone, style_) + '\n'; }

void Page::wrapped(std::string_view lead, std::string_view text, Tone tone) {
  auto margin = printable(lead, style_);
  if (width_of(margin) > widest_lead) {
    wrapped(blanks(static_cast<int>(lead.find_first_not_of(' '))), lead, tone);
    margin = blanks(4);
  }
  const int indent = width_of(margin);
  const auto shown = printable(text, style_);
  auto rest = trim(shown);
  do {
    const auto part = first_line(rest, width - indent);
    auto line = std::exchange(margin, blanks(indent)).append(part);
    line.erase(line.find_last_not_of(' ') + 1);
    unwrapped(line, tone);
    rest = trim(rest.substr(part.size()));
  } while (!rest.empty());
}

void Page::definitions(const Rows& rows) {
  const auto width_of_term = [&](const std::string& term) { return width_of(printable(term, style_)); };
  int widest = 0;
  for (const auto& row : rows) widest = std::max(widest, width_of_term(row.first));
  for (const auto& [term, meaning] : rows) wrapped("  " + term + blanks(widest + 2 - width_of_term(term)), meaning);
}

void Page::grid(const Rows& rows) {
  Rows shown;
  for (const auto& [name, value] : rows) shown.emplace_back(printable(name, style_), printable(value, style_));
  for (int columns = most_columns; columns > 1; --columns) {
    const auto lines = in_columns(shown, columns);
    if (!lines.empty() && width_of(lines.front()) > width) continue;
    for (const auto& line : lines) unwrapped(line);
    return;
  }
  definitions(rows);
}

}  // namespace mirrorlab::report
