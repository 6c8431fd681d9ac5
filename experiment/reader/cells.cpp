#include "experiment/reader/cells.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.hpp"

namespace mirrorlab::reader {

bool is_total(std::string_view cell) {
  return std::ranges::count(std::vector<std::string>{"total", "totals", "total:", "grand total", "sum"},
                            lowercase(cell)) > 0;
}

Heading heading_of(std::string_view cell) {
  const auto open = cell.find_first_of("([");
  Heading heading{.name = lowercase(trim(cell.substr(0, open)))};
  std::ranges::replace_if(
      heading.name, [](char letter) { return letter == ' ' || letter == '-' || letter == '\n'; }, '_');
  if (open != std::string_view::npos) heading.unit = trim(cell.substr(open + 1, cell.size() - open - 2));
  return heading;
}

std::string plain_number(const Node& cell, char separator) {
  static const RE2 leading(R"(([0-9][0-9.,'\x{2019} \x{a0}\x{202f}]*[0-9])(.*))");
  static const RE2 spaced(R"([0-9]{1,3}(['\x{2019} \x{a0}\x{202f}][0-9]{3})+([.,][0-9]+)?)");
  static const RE2 either(R"([1-9][0-9]{0,2}[.,][0-9]{3})");
  static const RE2 comma_groups(R"([1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?)");
  static const RE2 point_groups(R"([1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]+)?)");
  static const RE2 blanks(R"(['\x{2019} \x{a0}\x{202f}])");
  // Most cells have no digit after their first few, and so nothing to rewrite.
  constexpr const char* digits = "0123456789";
  if (cell.text.find_first_of(digits, cell.text.find_first_not_of(digits)) == std::string::npos) return cell.text;
  std::string number;
  std::string unit;
  if (!RE2::FullMatch(cell.text, leading, &number, &unit)) return cell.text;
  if (RE2::FullMatch(number, either)) {
    if (separator == ',' && number.find('.') != std::string::npos) return cell.text;
    if (separator != ',') {
      cell.refuse(fmt::format("{}: '{}' may have a decimal mark or a thousands separator", cell.key, cell.text),
                  "write it with no thousands separator, and with more or fewer than three decimals");
    }
  }
  if (RE2::FullMatch(number, spaced)) RE2::GlobalReplace(&number, blanks, "");
  if (RE2::FullMatch(number, comma_groups)) std::erase(number, ',');
  if (RE2::FullMatch(number, point_groups)) std::erase(number, '.');
  std::ranges::replace(number, ',', '.');
  return number + unit;
}

}  // namespace mirrorlab::reader
