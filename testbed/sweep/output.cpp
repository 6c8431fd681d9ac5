#include "testbed/sweep/output.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "testbed/report/page.hpp"

namespace mirrorlab::sweep {
namespace {

using Words = std::vector<std::string>;

constexpr std::size_t most_points_shown = 60;

std::vector<std::span<const Row>> by_point(const std::vector<Row>& rows) {
  std::vector<std::span<const Row>> groups;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last = std::find_if(first, rows.end(), [&](const Row& row) { return row.point != first->point; });
    groups.emplace_back(first, last);
    first = last;
  }
  return groups;
}

// What is expected, and then what shows most about any pipeline.
Words telling_metrics(const Design& design) {
  Words names = design.expected_metrics();
  for (const char* ending : {".throughput", ".rpo_max", ".bottleneck", ".lost"}) {
    for (const auto& name : design.metrics()) {
      if (name.ends_with(ending) && std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
  }
  return names;
}

// Over a point's seeds: "3 s to 4 s", "cpu, link" or "none, 2 s".
std::string spread_of(const Rows& table, std::span<const Row> rows, const std::string& name) {
  const auto column = std::ranges::find(table.metrics, name) - table.metrics.begin();
  Words parts;
  std::vector<double> numbers;
  for (const Row& row : rows) {
    const auto shown = format_metric(name, row.metrics[column]);
    if (const auto number = number_in(row.metrics[column])) {
      numbers.push_back(*number);
    } else if (row.error.empty() && std::ranges::find(parts, shown) == parts.end()) {
      parts.push_back(shown);
    }
  }
  if (!numbers.empty()) {
    const auto low = format_metric(name, std::ranges::min(numbers));
    const auto high = format_metric(name, std::ranges::max(numbers));
    parts.push_back(low == high ? low : low + " to " + high);
  }
  return join(parts, ", ");
}

// Lines that grow a column at a time.
class Columns {
 public:
  Columns(std::span<const std::span<const Row>> points, report::Style style)
      : points_(points), lines_(points.size() + 1), style_(style) {}

  // One that is not `needed` is left out if it does not fit.
  void add(const std::string& heading, bool needed, const std::function<std::string(std::span<const Row>)>& cell) {
    Words cells{report::printable(heading, style_)};
    for (const auto rows : points_) cells.push_back(report::printable(cell(rows), style_));
    const int width = 2 + report::width_of(std::ranges::max(cells, {}, report::width_of));
    if (!needed && report::width_of(lines_.front()) + width > report::Page::width) return;
    for (std::size_t line = 0; line < cells.size(); ++line) {
      lines_[line] += std::string(width - report::width_of(cells[line]), ' ') + cells[line];
    }
  }

  void put_on(report::Page& page) const {
    page.unwrapped(lines_.front(), report::Tone::heading);
    for (std::size_t index = 0; index < points_.size(); ++index) {
      const bool fine = std::ranges::all_of(points_[index], &Row::passed);
      page.unwrapped(lines_[index + 1], fine ? report::Tone::plain : report::Tone::bad);
    }
  }

 private:
  std::span<const std::span<const Row>> points_;
  Words lines_;
  report::Style style_;
};

void add_verdict(report::Page& page, const Sweep& sweep) {
  const auto [passed, unmet, errors] = tally_of(sweep.table().rows);
  const auto runs = counted(passed + unmet + errors, "run");
  std::string verdict = fmt::format("{}: {} of {} passed", unmet + errors > 0 ? "NOT MET" : "MET", passed, runs);
  auto tone = unmet + errors > 0 ? report::Tone::bad : report::Tone::good;
  if (sweep.design().expected_metrics().empty()) {
    verdict = fmt::format("NOT JUDGED: {} of a scenario that expects nothing", runs);
    tone = report::Tone::caution;
  }
  if (errors > 0) verdict += fmt::format("; {} could not be carried out", errors);
  page.wrapped("", verdict, tone);
}

void add_points(report::Page& page, const Sweep& sweep) {
  const Rows& table = sweep.table();
  const auto points = by_point(table.rows);
  Columns columns({points.data(), std::min(points.size(), most_points_shown)}, page.style());
  for (const auto& path : table.paths) {
    columns.add(path, true, [&](auto rows) { return rows[0].setting(path) != nullptr ? *rows[0].setting(path) : ""; });
  }
  if (!sweep.design().expected_metrics().empty()) {
    columns.add("passed", true, [](auto rows) { return fmt::format("{} of {}", tally_of(rows).passed, rows.size()); });
  }
  for (const auto& name : telling_metrics(sweep.design())) {
    columns.add(name, false, [&](auto rows) { return spread_of(table, rows, name); });
  }
  page.gap();
  columns.put_on(page);
  if (points.size() > most_points_shown) {
    page.wrapped("  ", "and " + counted(static_cast<std::int64_t>(points.size() - most_points_shown), "more point"));
  }
}

}  // namespace

Tally tally_of(std::span<const Row> rows) {
  Tally tally;
  for (const Row& row : rows) ++(row.passed ? tally.passed : row.error.empty() ? tally.unmet : tally.errors);
  return tally;
}

std::string summary(const Sweep& sweep, report::Style style) {
  report::Page page(style);
  add_verdict(page, sweep);
  add_points(page, sweep);
  const auto& rows = sweep.table().rows;
  if (const auto first = std::ranges::find_if(rows, [](const Row& row) { return !row.error.empty(); });
      first != rows.end()) {
    page.heading("The first run that could not be carried out");
    page.wrapped("  ", fmt::format("{}, seed {}: {}", text_of(first->point), first->seed, first->error));
  }
  return page.text();
}

}  // namespace mirrorlab::sweep
