#include <fmt/core.h>

#include "base/files.hpp"
#include "base/format.hpp"
#include "cli/lab_options.hpp"
#include "cli/output.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report_option.hpp"
#include "cli/scenario_options.hpp"
#include "experiment/result_json.hpp"
#include "testbed/report/html.hpp"
#include "testbed/report/summary.hpp"
#include "testbed/run/runner.hpp"

namespace mirrorlab::cli {
namespace {

bool runs_live(const Arguments& arguments) {
  const auto backend = arguments.value("backend").value_or("sim");
  if (backend == "kafka") return true;
  if (backend != "sim") throw usage_error("there is no backend '" + backend + "'", "use --backend sim or kafka");
  for (const Option& option : with_lab_options({})) {
    if (arguments.has(option.name))
      throw usage_error("--" + option.name + " is for a run on real Kafka", "add --backend kafka, or leave it out");
  }
  return false;
}

Result run_with_progress(const ScenarioSource& source, double duration) {
  ProgressBar bar;
  return Runner().run(source, [&](double now) {
    bar.show(now / duration, now <= duration
                                 ? fmt::format("{} of {} simulated", format_seconds(now), format_seconds(duration))
                                 : fmt::format("draining for {}", format_seconds(now - duration)));
  });
}

Status run(const Arguments& arguments) {
  const bool live = runs_live(arguments);
  const auto options = read_lab_options(arguments);
  const auto report_file = read_report_option(arguments);
  auto source = open_with_options(arguments.operands.front(), arguments);
  const auto duration = read_scenario(source).duration;
  source.folder.reset();  // Its files are all in it now.

  const auto result = live ? run_live(source, options) : run_with_progress(source, to_seconds(duration));
  print_warnings(result.warnings);
  print_answer(arguments.has("json"), to_json(result), report::summary(result, output_page().style()));
  if (report_file) {
    const auto as_run = live ? lab::with_live_versions(source, options) : source;
    write_file(*report_file, report::html(as_run, result, command_line("run", arguments)));
  }
  return result.passed() ? Status::fine : Status::unmet;
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .operand = "SCENARIO",
          .summary = "Simulate a scenario, from a file or bundled, and say what happened and why",
          .options = with_lab_options({set_option(),
                                       seed_option(),
                                       {.name = "backend",
                                        .value = "NAME",
                                        .meaning = "What runs it: sim (the default), or kafka for real clusters"},
                                       report_option()}),
          .example = "mirrorlab run broker-crash --set duration=5min",
          .run = run};
}

}  // namespace mirrorlab::cli
