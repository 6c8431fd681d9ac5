#include "testbed/report/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/metrics.hpp"
#include "testbed/lab/comparison.hpp"
#include "testbed/report/page.hpp"

namespace mirrorlab::report {
namespace {

using Row = std::vector<std::string>;

Row row_of(const lab::ComparedMetric& metric) {
  const auto shown = [&](const Value& value) { return format_metric(metric.name, value); };
  std::string error = metric.live == metric.simulated ? "same" : "differs";
  if (metric.error.value_or(0) != 0) error = fmt::format("{:+.1f}%", 100 * metric.error.value_or(0));
  std::string spread = shown(metric.low) == shown(metric.high) ? "" : shown(metric.low) + " to " + shown(metric.high);
  if (const auto others = std::ranges::count_if(metric.by_seed, [&](const Value& value) {
        return !number_in(value) ? value != metric.simulated : !number_in(metric.simulated);
      }))
    spread += fmt::format("{}{} of another kind", spread.empty() ? "" : ", ", others);
  if (!metric.measured) return {metric.name, "not measured", shown(metric.simulated), "", spread};
  return {metric.name, shown(metric.live), shown(metric.simulated), error, spread};
}

}  // namespace

std::vector<Row> comparison_rows(const Result& live, const std::vector<Result>& simulated) {
  std::vector<Row> rows{{"Metric", "Live", "Simulated", "Error", "Over " + counted(std::ssize(simulated), "seed")}};
  for (const auto& metric : lab::compare(live, simulated)) rows.push_back(row_of(metric));
  return rows;
}

std::string comparison_summary(const Result& live, const std::vector<Result>& simulated, Style style) {
  const auto rows = comparison_rows(live, simulated);
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::vector<std::string> versions;
  for (const auto& [name, version] : live.versions)
    versions.push_back(name + " " + (version == Value() ? "unknown" : format_metric(name, version)));

  Page page(style);
  page.wrapped("", fmt::format("{}, with {}", live.scenario, join(versions, ", ")));
  page.gap();
  for (const Row& row : rows) {
    page.unwrapped(trim(fmt::format("{:<{}}  {:>{}}  {:>{}}  {:>{}}  {}", row[0], widths[0], row[1], widths[1], row[2],
                                    widths[2], row[3], widths[3], row[4])),
                   &row == rows.data() ? Tone::heading : Tone::plain);
  }
  return page.text();
}

}  // namespace mirrorlab::report
