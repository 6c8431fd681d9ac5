#include <fmt/core.h>

#include <limits>

#include "base/files.hpp"
#include "cli/lab_options.hpp"
#include "cli/output.hpp"
#include "cli/report_option.hpp"
#include "cli/scenario_options.hpp"
#include "experiment/quantity.hpp"
#include "experiment/saved_result.hpp"
#include "testbed/lab/comparison.hpp"
#include "testbed/report/comparison.hpp"
#include "testbed/report/html.hpp"
#include "testbed/run/runner.hpp"

namespace mirrorlab::cli {
namespace {

constexpr int most_compared_seeds = 1000;

Result read_live(const std::string& path) {
  Result result = read_saved_result(read_file(path, {"--live"}), path);
  if (result.backend == "kafka") return result;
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

Status compare(const Arguments& arguments) {
  const auto options = read_lab_options(arguments);
  const auto seeds =
      static_cast<int>(parse_whole(arguments.value("seeds").value_or("5"), {"--seeds"}, 1, most_compared_seeds));
  const auto report_file = read_report_option(arguments);
  auto source = open_with_options(arguments.operands.front(), arguments);
  read_scenario(source);
  source.folder.reset();  // Both backends get the same files, whatever becomes of them meanwhile.

  const auto stored = arguments.value("live");
  const Result live = stored ? read_live(*stored) : run_live(source, options);
  const auto simulated = simulate(lab::counterpart(source, options, live), live.seed, seeds);
  print_warnings(live.warnings);
  print_answer(arguments.has("json"), lab::comparison_json(live, simulated),
               report::comparison_summary(live, simulated, output_page().style()));
  if (report_file) {
    const auto command = command_line("compare", arguments);
    write_file(*report_file, report::html(lab::counterpart(source, options, live), live, simulated, command));
  }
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
               report_option(),
               {"seeds", "N", "How many seeds to simulate; 5 by default"},
               {"live", "FILE", "Take the live side from this saved result of the same scenario and options"}}),
          .example = "mirrorlab compare orders.yaml --replicator java",
          .run = compare};
}

}  // namespace mirrorlab::cli
