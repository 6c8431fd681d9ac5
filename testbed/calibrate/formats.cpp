#include "testbed/calibrate/formats.hpp"

#include <fmt/core.h>

#include "base/format.hpp"
#include "experiment/client_costs.hpp"
#include "experiment/json.hpp"

namespace mirrorlab::calibrate {
namespace {

constexpr int json_version = 1;
constexpr int preset_version = 2;

}  // namespace

std::string preset_of(const Calibration& calibration) {
  // A JSON string is also one in YAML.
  std::string text =
      fmt::format("version: {}\ndescription: {}\nclient: {}\ncosts:\n", preset_version,
                  utf8_line("Fitted by mirrorlab calibrate to " + calibration.source), name_of(calibration.client));
  for (const FittedCost& cost : calibration.costs) {
    const std::string line = fmt::format("  {}: {}", cost.name, format_duration(cost.value));
    text += fmt::format("{:<28}# {}\n", line, certainty_of(calibration, cost));
  }
  return text;
}

std::string json_of(const Calibration& calibration, const std::string& file) {
  Json costs = Json::object();
  for (const FittedCost& cost : calibration.costs) {
    costs[cost.name] = {{"value", to_seconds(cost.value)},
                        {"low", cost.interval ? Json(to_seconds(cost.interval->low)) : Json()},
                        {"high", cost.interval ? Json(to_seconds(cost.interval->high)) : Json()},
                        {"default", to_seconds(cost.by_default)}};
  }
  Json residuals = Json::array();
  for (const Residual& residual : calibration.residuals) {
    residuals.push_back({{"name", residual.name},
                         {"of", residual.owner == CostOwner::broker ? "broker" : "worker"},
                         {"held_out", residual.held_out},
                         {"records", residual.records > 0 ? Json(residual.records) : Json()},
                         {"measured", residual.measured},
                         {"predicted", residual.predicted},
                         {"error", residual.error()}});
  }
  return utf8_line({{"version", json_version},
                    {"client", name_of(calibration.client)},
                    {"source", calibration.source},
                    {"file", file.empty() ? Json() : Json(file)},
                    {"costs", costs},
                    {"inseparable", calibration.inseparable},
                    {"unmeasured", calibration.unmeasured},
                    {"residuals", residuals},
                    {"warnings", calibration.warnings}});
}

}  // namespace mirrorlab::calibrate
