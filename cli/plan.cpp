#include <cmath>
#include <filesystem>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/progress_bar.hpp"
#include "cli/report_option.hpp"
#include "cli/scenario_options.hpp"
#include "experiment/quantity.hpp"
#include "testbed/plan/report.hpp"

namespace mirrorlab::cli {
namespace {

constexpr std::int64_t most_plan_seeds = 100;
constexpr double most_headroom = 100;

double headroom_of(const Arguments& arguments) {
  const Location where{"--headroom"};
  const std::string given = arguments.value("headroom").value_or("0");
  const std::string_view text = trim(given);
  if (text.starts_with('-'))
    throw InputError(where, "this cannot be negative", "to take load away, --set load_factor=0.9");
  const bool in_percent = text.ends_with('%');
  const double number = parse_number(trim(text.substr(0, text.size() - (in_percent ? 1 : 0))), where);
  // 20 might be meant as 20%, and 1.2 as 120% of the load.
  if (!in_percent && number > 1) {
    throw InputError(where, "'" + given + "' could mean several things", "write what is added in percent, as in 20%");
  }
  const double share = in_percent ? number / 100 : number;
  if (share > most_headroom) throw InputError(where, "this is too much", "give at most 10000%, or set load_factor");
  return share;
}

void refuse_options(const Arguments& arguments, const std::vector<std::string>& options, const std::string& why,
                    const std::string& fix) {
  for (const auto& option : options) {
    if (arguments.has(option)) throw usage_error("--" + option + why, fix);
  }
}

std::optional<std::string> diff_file_of(const Arguments& arguments) {
  auto path = arguments.value("diff");
  if (!path) return path;
  require_writable(*path, {"--diff"});
  // It is easily taken to name the file to compare with.
  const auto suffix = lowercase(std::filesystem::path(*path).extension().string());
  std::error_code ignored;
  if (suffix != ".diff" && suffix != ".patch" && std::filesystem::is_regular_file(*path, ignored) &&
      !std::filesystem::is_empty(*path, ignored)) {
    throw InputError({"--diff"}, "this would overwrite '" + *path + "', which is not named as a diff",
                     "use a name that ends in .diff or .patch");
  }
  return path;
}

Status estimate(const Arguments& arguments) {
  refuse_options(arguments, {"vary", "seeds", "diff", "report"}, " is for a search, and --estimate makes none",
                 "leave one of them out");
  const Duration outage = parse_duration(arguments.value("outage").value_or("0"), {"--outage"});
  auto source = open_with_options(arguments.operands.front(), arguments);
  read_scenario(source);
  source = plan::with_headroom(std::move(source), headroom_of(arguments));
  const auto estimate = plan::estimate(read_scenario(source), outage);
  print_warnings(estimate.warnings);
  print_answer(arguments.has("json"), plan::to_json(estimate), plan::summary(estimate, output_page().style()));
  return Status::fine;
}

plan::Plan search_with_progress(const ScenarioSource& source, const plan::Question& question) {
  ProgressBar bar;
  return plan::find_plan(source, question, [&](double share, const std::string& note) { bar.show(share, note); });
}

Status run_plan(const Arguments& arguments) {
  if (arguments.has("estimate")) return estimate(arguments);
  refuse_options(arguments, {"outage"}, " is for --estimate",
                 "add --estimate, or put the outage in the scenario's faults");
  plan::Question question{.vary = arguments.values("vary"), .headroom = headroom_of(arguments)};
  if (const auto text = arguments.value("seeds"))
    question.seeds = static_cast<int>(parse_whole(*text, {"--seeds"}, 1, most_plan_seeds));
  const auto report_file = read_report_option(arguments);
  const auto diff_file = diff_file_of(arguments);

  const auto found = search_with_progress(open_with_options(arguments.operands.front(), arguments), question);
  print_warnings(found.warnings);
  print_answer(arguments.has("json"), plan::to_json(found), plan::summary(found, output_page().style()));
  if (diff_file) write_file(*diff_file, found.patch.diff);
  if (report_file) write_file(*report_file, plan::html(found, command_line("plan", arguments)));
  return found.feasible ? Status::fine : Status::unmet;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .operand = "SCENARIO",
          .summary = "Find the cheapest settings that meet a scenario's expectations",
          .options = {{"vary", "PATH[=VALUES]",
                       "Let only this change, within LOW..HIGH or A,B,C; may be repeated (default: the usual settings)",
                       true},
                      {"headroom", "SHARE", "Add this to every load, such as 30% (default none)"},
                      set_option(),
                      {"seed", "N", "The first seed, in place of the scenario's"},
                      {"seeds", "N", "How many seeds must confirm the plan (default 3)"},
                      {"diff", "FILE", "Save the change to your files, for patch -p0"},
                      report_option(),
                      {"estimate", "", "Search for nothing: estimate the scenario as it stands, by arithmetic alone"},
                      {"outage", "TIME", "With --estimate: the time to catch up after an outage this long"}},
          .example = "mirrorlab plan orders.yaml --vary dr.tasks=1..24 --vary dr.workers=1..4 --headroom 30%",
          .run = run_plan};
}

}  // namespace mirrorlab::cli
