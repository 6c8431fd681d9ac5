#include "testbed/calibrate/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/client_costs.hpp"

namespace mirrorlab::calibrate {
namespace {

using report::Tone;

constexpr std::size_t most_rows_shown = 30;

void add_costs(report::Page& page, const Calibration& calibration) {
  constexpr std::string_view row = "{:<16}{:>9}{:>10}   {}";
  page.gap();
  page.unwrapped(fmt::format(row, "Cost", "Fitted", "Default", "95% interval"), Tone::heading);
  for (const FittedCost& cost : calibration.costs) {
    page.wrapped(fmt::format(row, cost.name, format_duration(cost.value), format_duration(cost.by_default), ""),
                 certainty_of(calibration, cost));
  }
  if (!calibration.inseparable.empty()) {
    page.gap();
    page.wrapped("",
                 "Costs that are not told apart share their time in the proportions of their defaults. To part them, "
                 "add measurements with other record sizes, batch sizes and rates, and give network_cpu.");
  }
  if (calibration.unmeasured.empty()) return;
  page.gap();
  page.wrapped("", "Not measured, so left at their defaults: " + join(calibration.unmeasured, ", ") + ".");
}

void add_residuals(report::Page& page, std::vector<Residual> residuals, CostOwner owner, bool held_out) {
  std::erase_if(residuals, [&](const Residual& one) { return one.owner != owner || one.held_out != held_out; });
  if (residuals.empty()) return;
  const bool by_record = owner == CostOwner::worker;
  const std::size_t all = residuals.size();
  if (all > most_rows_shown) {
    std::ranges::stable_sort(residuals, std::greater{}, [](const Residual& one) { return std::abs(one.error()); });
    residuals.resize(most_rows_shown);
  }
  constexpr std::string_view row = "{:<50.50}{:>10}{:>11}{:>8}";
  page.gap();
  const auto title = fmt::format("{}, {}", by_record ? "Worker's CPU a record" : "Brokers' CPU",
                                 held_out ? "held out of the fit" : "in the fit");
  page.unwrapped(fmt::format(row, title, "Measured", "Predicted", "Error"), Tone::heading);
  for (const Residual& one : residuals) {
    const double records = by_record ? one.records : 1;
    page.unwrapped(fmt::format(row, one.name, format_seconds(one.measured / records),
                               format_seconds(one.predicted / records), fmt::format("{:+.0f}%", 100 * one.error())));
  }
  if (all > most_rows_shown) page.unwrapped(fmt::format("These are the worst of {}; --json has all.", all));
}

}  // namespace

void summarise(report::Page& page, const Calibration& calibration) {
  page.wrapped("", fmt::format("Costs for {} clients, from {}", name_of(calibration.client), calibration.source));
  add_costs(page, calibration);
  for (const CostOwner owner : {CostOwner::worker, CostOwner::broker}) {
    for (const bool held_out : {false, true}) add_residuals(page, calibration.residuals, owner, held_out);
  }
}

}  // namespace mirrorlab::calibrate
