#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/lab_options.hpp"
#include "cli/output.hpp"
#include "cli/scenario_options.hpp"
#include "experiment/metrics.hpp"
#include "experiment/result_json.hpp"
#include "testbed/lab/comparison.hpp"
#include "testbed/run/runner.hpp"

namespace mirrorlab::cli {
namespace {

constexpr int most_seeds = 1000;

using Row = std::array<std::string, 5>;

int read_seeds(const Arguments& arguments) {
  const auto text = arguments.value("seeds").value_or("5");
  const auto seeds = parse_integer(text).value_or(0);
  if (seeds >= 1 && seeds <= most_seeds) return static_cast<int>(seeds);
  throw usage_error(fmt::format("--seeds is '{}', not a whole number from 1 to {}", text, most_seeds),
                    "for example: --seeds 10");
}

Result read_live(const std::string& path) {
  const std::string text = read_file(path, {"--live"});
  try {
    Result result = result_from_json(text);
    if (result.backend == "kafka") return result;
  } catch (const RunError&) {  // The error below says more to a user than the parser's would.
  }
  throw InputError({path}, "this is not the result of a live run", "save one with: run --backend kafka --json");
}

std::vector<Result> simulate(ScenarioSource source, std::uint64_t first_seed, int seeds) {
  Runner runner;
  std::vector<Result> results;
  source.overrides.emplace_back();
  for (int index = 0; index < seeds; ++index) {
    source.overrides.back() = fmt::format("seed={}", (first_seed + index) & std::numeric_limits<std::int64_t>::max());
    results.push_back(runner.run(source));
  }
  return results;
}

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

std::string table_of(const Result& live, const std::vector<Result>& simulated) {
  std::vector<Row> rows{{"Metric", "Live", "Simulated", "Error", "Over " + counted(std::ssize(simulated), "seed")}};
  for (const auto& metric : lab::compare(live, simulated)) rows.push_back(row_of(metric));
  std::array<std::size_t, std::tuple_size_v<Row>> widths{};
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::vector<std::string> versions;
  for (const auto& [name, version] : live.versions)
    versions.push_back(name + " " + (version == Value() ? "unknown" : format_metric(name, version)));

  report::Page page = output_page();
  page.wrapped("", fmt::format("{}, with {}", live.scenario, join(versions, ", ")));
  page.gap();
  for (const Row& row : rows) {
    page.unwrapped(trim(fmt::format("{:<{}}  {:>{}}  {:>{}}  {:>{}}  {}", row[0], widths[0], row[1], widths[1], row[2],
                                    widths[2], row[3], widths[3], row[4])),
                   &row == rows.data() ? report::Tone::heading : report::Tone::plain);
  }
  return page.text();
}

Status compare(const Arguments& arguments) {
  const auto options = read_lab_options(arguments);
  const int seeds = read_seeds(arguments);
  auto source = open_with_options(arguments.operands.front(), arguments);
  read_scenario(source);
  source.folder.reset();  // Both backends get the same files, whatever becomes of them meanwhile.

  const auto stored = arguments.value("live");
  const Result live = stored ? read_live(*stored) : run_live(source, options);
  const auto simulated = simulate(lab::counterpart(source, options, live), live.seed, seeds);
  print_warnings(live.warnings);
  print_answer(arguments.has("json"), lab::comparison_json(live, simulated), table_of(live, simulated));
  return Status::fine;
}

}  // namespace

Command compare_command() {
  return {.name = "compare",
          .operand = "SCENARIO",
          .summary = "Run a scenario on real Kafka and in the simulator, and show the results side by side",
          .options = with_lab_options(
              {set_option(),
               seed_option(),
               {"seeds", "N", "How many seeds to simulate; 5 by default"},
               {"live", "FILE", "Take the live side from this saved result of the same scenario and options"}}),
          .example = "mirrorlab compare scenario.yaml --replicator java",
          .run = compare};
}

}  // namespace mirrorlab::cli
