#include <fmt/core.h>

#include "base/format.hpp"
#include "cli/output.hpp"
#include "cli/progress_bar.hpp"
#include "cli/scenario_options.hpp"
#include "experiment/quantity.hpp"
#include "testbed/sweep/output.hpp"

namespace mirrorlab::cli {
namespace {

std::vector<sweep::Point> points_of(const Arguments& arguments) {
  if (!arguments.has("vary") && !arguments.has("point") && !arguments.has("seeds")) {
    throw usage_error("there is nothing to sweep over", "add --vary, as in --vary dr.tasks=1,2,4, or --seeds");
  }
  std::vector<sweep::Point> points;
  for (const auto& text : arguments.values("point")) points.push_back(sweep::parse_point(text));
  if (points.empty()) points.emplace_back();
  for (const auto& text : arguments.values("vary")) points = sweep::cross(points, sweep::parse_axis(text));
  return points;
}

std::size_t count_of(const Arguments& arguments, const std::string& option, std::size_t usual, std::size_t most) {
  const auto text = arguments.value(option);
  return text ? parse_whole(*text, {"--" + option}, 1, static_cast<std::int64_t>(most)) : usual;
}

std::optional<Duration> timeout_of(const Arguments& arguments) {
  const auto text = arguments.value("timeout");
  if (!text) return std::nullopt;
  const Duration timeout = parse_duration(*text, {"--timeout"});
  if (timeout <= 0s) throw InputError({"--timeout"}, "no run can end in no time", "give more, or leave it out");
  return timeout;
}

void run_with_progress(sweep::Sweep& sweep, std::size_t jobs, std::optional<Duration> timeout) {
  ProgressBar bar;
  std::vector<Runner> runners(jobs);
  const auto runs = sweep.design().runs();
  run_pending(sweep, runners, timeout, [&] {
    bar.show(static_cast<double>(sweep.done()) / static_cast<double>(runs),
             fmt::format("{} of {} runs", sweep.done(), runs));
  });
  sweep.finish();
}

std::string whereabouts(const sweep::Sweep& sweep, const std::optional<std::string>& out) {
  auto page = output_page();
  std::string note = out ? "Every metric of every run is in " + *out + "." : "Add --out FILE.csv for every metric.";
  if (sweep.resumed() > 0) {
    note += fmt::format(" It already held {}.", counted(static_cast<std::int64_t>(sweep.resumed()), "run"));
  }
  page.wrapped("", note);
  return "\n" + page.text();
}

Status run_sweep(const Arguments& arguments) {
  auto points = points_of(arguments);
  const auto seeds = count_of(arguments, "seeds", 1, sweep::most_runs);
  const auto jobs = count_of(arguments, "jobs", sweep::usable_cores(), sweep::most_jobs);
  const auto timeout = timeout_of(arguments);
  const auto out = arguments.value("out");
  auto source = open_with_options(arguments.operands.front(), arguments);
  const auto first_seed = read_scenario(source).seed;

  sweep::Sweep sweep({std::move(source), std::move(points), sweep::seeds_from(first_seed, seeds)}, out);
  print_warnings(sweep.design().warnings());
  run_with_progress(sweep, jobs, timeout);
  print(arguments.has("json") ? to_json(sweep) + "\n"
                              : summary(sweep, output_page().style()) + whereabouts(sweep, out));
  const auto tally = sweep::tally_of(sweep.table().rows);
  if (tally.passed + tally.unmet == 0) return Status::could_not_run;
  return tally.unmet + tally.errors > 0 ? Status::unmet : Status::fine;
}

}  // namespace

Command sweep_command() {
  return {.name = "sweep",
          .operand = "SCENARIO",
          .summary = "Run a scenario at many settings and seeds, with one row a run",
          .options = {{"vary", "PATH=A,B,C", "Try each of these values; repeat it for a grid", true},
                      {"point", "PATH=A,PATH=B", "Try these settings together; repeat it for a list of points", true},
                      {"seeds", "N", "How many seeds to run at each point (default 1)"},
                      {"seed", "N", "The first seed (default: the scenario's)"},
                      set_option(),
                      {"jobs", "N", "How many runs at once (default: one a core)"},
                      {"timeout", "TIME", "Give up a run after this much wall time; its row says so"},
                      {"out", "FILE.csv", "Save rows here as they finish, and resume from those already there"}},
          .example = "mirrorlab sweep orders.yaml --vary dr.tasks=1,2,4 --seeds 3 --out tasks.csv",
          .run = run_sweep};
}

}  // namespace mirrorlab::cli
