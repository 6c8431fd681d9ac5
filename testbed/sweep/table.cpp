#include "testbed/sweep/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "experiment/reader/csv.hpp"
#include "experiment/reader/encoding.hpp"

namespace mirrorlab::sweep {
namespace {

using Cells = std::vector<std::string>;

const Cells verdict_columns{"seed", "passed", "error"};
constexpr std::string_view last_column = "fingerprint";
constexpr const char* restore_the_file = "restore the file, or name another to start afresh";

template <typename Number>
std::optional<Number> number_from(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// Empty text gets the apostrophe too, to tell it from no text.
std::string cell_for(std::string_view text) {
  const bool is_number = std::isfinite(number_from<double>(text).value_or(NAN));
  const bool guarded = text.empty() || (text.find_first_of("=+-@'") == 0 && !is_number);
  std::string cell = guarded ? "'" : "";
  for (const char letter : text) cell += letter == '"' ? "\"\"" : std::string(1, letter);
  return cell.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::string text_in(const std::string& cell) { return cell.substr(cell.starts_with('\'') ? 1 : 0); }

std::string cell_for_value(const Value& value) {
  if (const auto* word = std::get_if<std::string>(&value)) return cell_for(*word);
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<std::int64_t>(&value)) return std::to_string(*whole);
  const auto real = number_in(value);
  if (!real) return "";
  const auto digits = fmt::format("{}", *real);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

[[noreturn]] void refuse_cell(const std::string& column, const std::string& cell, const Location& where) {
  throw InputError(where, fmt::format("'{:.40}' is not what a sweep writes under {}", cell, column), restore_the_file);
}

bool flag_in(const std::string& cell, const std::string& column, const Location& where) {
  const auto word = lowercase(cell);
  if (word != "true" && word != "false") refuse_cell(column, cell, where);
  return word == "true";
}

Value value_in(const std::string& cell, const std::string& column, const Location& where) {
  if (cell.empty()) return {};
  const Metric* metric = metric_at(column);
  if (metric == nullptr || metric->unit == MetricUnit::word) return text_in(cell);
  if (metric->unit == MetricUnit::flag) return flag_in(cell, column, where);
  if (const auto whole = parse_integer(cell)) return *whole;
  const double real = number_from<double>(cell).value_or(NAN);
  if (!std::isfinite(real)) refuse_cell(column, cell, where);
  return real;
}

Rows columns_in(const reader::CsvRow& header, const std::string& file) {
  Cells names(header.cells.size());
  std::ranges::transform(header.cells, names.begin(), text_in);
  const auto verdict = std::search(names.begin(), names.end(), verdict_columns.begin(), verdict_columns.end());
  if (verdict == names.end() || names.back() != last_column) {
    throw InputError(
        {file, header.line},
        "this file is not a sweep's, whose first line has seed,passed,error and ends with fingerprint",
        "name another file, or undo what was done to its first line, its commas or the order of its columns");
  }
  return {.paths = {names.begin(), verdict}, .metrics = {verdict + std::ssize(verdict_columns), names.end() - 1}};
}

Row row_in(const reader::CsvRow& line, const Rows& table, const std::string& file) {
  const Location where{file, line.line};
  const auto width = table.paths.size() + verdict_columns.size() + table.metrics.size() + 1;
  if (line.unclosed || line.cells.size() != width) {
    throw InputError(where, fmt::format("this row has {} cells, not {}", line.cells.size(), width),
                     "delete the row, and its run is done again");
  }
  Row row{.fingerprint = line.cells.back(), .line = line.line};
  auto cell = line.cells.begin();
  for (const auto& path : table.paths) {
    if (!cell->empty()) row.point.push_back({path, text_in(*cell)});
    ++cell;
  }
  const auto seed = number_from<std::uint64_t>(*cell);
  if (!seed) refuse_cell("seed", *cell, where);
  row.seed = *seed;
  row.passed = flag_in(*++cell, "passed", where);
  row.error = text_in(*++cell);
  for (const auto& metric : table.metrics) row.metrics.push_back(value_in(*++cell, metric, where));
  return row;
}

// A kill can cut the last row short, even within a character. A whole row ends in a slash and its hash.
std::string_view without_torn_row(std::string_view bytes) {
  constexpr std::size_t hash_digits = 16;
  const auto end = bytes.find_last_of("\r\n");
  if (end == std::string_view::npos || bytes.find(last_column) > end) return bytes;
  const auto last = trim(bytes.substr(end + 1));
  const auto slash = last.rfind('/');
  const bool whole = slash != std::string_view::npos && last.size() - slash > hash_digits &&
                     last.find_first_not_of("0123456789abcdef\"", slash + 1) == std::string_view::npos;
  return whole ? bytes : bytes.substr(0, end + 1);
}

}  // namespace

const std::string* Row::setting(std::string_view path) const {
  const auto found = std::ranges::find(point, path, &Setting::path);
  return found == point.end() ? nullptr : &found->value;
}

std::vector<std::string> Rows::columns() const {
  auto names = paths;
  names.insert(names.end(), verdict_columns.begin(), verdict_columns.end());
  names.insert(names.end(), metrics.begin(), metrics.end());
  return names;
}

const Metric* metric_at(std::string_view path) {
  using enum MetricOwner;
  for (const auto owner : {pipeline, cluster, topic_row, spark, xdr}) {
    if (const Metric* metric = find_metric(owner, path.substr(path.rfind('.') + 1))) return metric;
  }
  return nullptr;
}

std::string csv_header(const Rows& table) {
  std::string line;
  for (const auto& name : table.columns()) line += cell_for(name) + ',';
  return line.append(last_column) + '\n';
}

std::string csv_line(const Rows& table, const Row& row) {
  std::string line;
  for (const auto& path : table.paths) {
    const auto* value = row.setting(path);
    line += (value != nullptr ? cell_for(*value) : "") + ',';
  }
  line += fmt::format("{},{},{},", row.seed, row.passed, row.error.empty() ? "" : cell_for(row.error));
  for (const Value& value : row.metrics) line += cell_for_value(value) + ',';
  return line + row.fingerprint + '\n';
}

Rows read_csv(std::string_view bytes, const std::string& file) {
  const auto lines = reader::parse_csv(reader::plain_text(without_torn_row(bytes), file), ',', file);
  if (lines.empty()) return {};
  Rows table = columns_in(lines.front(), file);
  for (auto line = lines.begin() + 1; line != lines.end(); ++line) table.rows.push_back(row_in(*line, table, file));
  return table;
}

}  // namespace mirrorlab::sweep
