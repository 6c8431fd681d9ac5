#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "base/files.hpp"
#include "cli/lab_options.hpp"
#include "cli/output.hpp"
#include "cli/progress_bar.hpp"
#include "experiment/quantity.hpp"
#include "testbed/calibrate/formats.hpp"
#include "testbed/calibrate/live/measure.hpp"
#include "testbed/calibrate/summary.hpp"
#include "testbed/calibrate/table.hpp"

namespace mirrorlab::cli {
namespace {

namespace fs = std::filesystem;

constexpr int most_rounds = 20;

lab::Options lab_options_of(const Arguments& arguments) {
  lab::Options options = read_lab_options(arguments);
  if (!arguments.has("replicator")) options.replicator = lab::Replicator::java;  // As a scenario's `client` is.
  return options;
}

bool is_same_file(const std::string& one, const std::string& other) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(one, ignored), ignored) ==
         fs::weakly_canonical(fs::absolute(other, ignored), ignored);
}

// Only what this command wrote may be replaced, which `mark` at the start of an early line shows.
void refuse_to_overwrite(const std::string& path, const char* option, const std::string& mark, const char* what) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || fs::is_empty(path, ignored)) return;
  std::string start(4096, ' ');
  std::ifstream(path).read(start.data(), std::ssize(start));
  if (("\n" + start).find("\n" + mark) != std::string::npos) return;
  throw InputError({option}, fmt::format("this would overwrite '{}', which is not {} that calibrate wrote", path, what),
                   "name another file, or remove that one first");
}

std::string preset_path(const Arguments& arguments) {
  const std::string path = arguments.value("out").value_or("calibration.yaml");
  require_writable(path, {"--out"});
  if (!arguments.has("out") && fs::exists(path))
    throw usage_error(path + " exists already", "name it with --out to replace it, or name another file");
  const auto table = arguments.operands.empty() ? arguments.value("save") : arguments.operands.front();
  if (table && is_same_file(*table, path))
    throw usage_error("--out names the file of the measurements", "name another");
  refuse_to_overwrite(path, "--out", "description: \"Fitted by mirrorlab calibrate", "a calibration");
  return path;
}

calibrate::Measurements from_table(const Arguments& arguments) {
  for (const std::string option : {"rounds", "save", "kafka-home", "logs"}) {
    if (arguments.has(option))
      throw usage_error(fmt::format("--{} is for live runs, and a file makes none", option), "leave one of them out");
  }
  const std::string& file = arguments.operands.front();
  const bool in_java = lab_options_of(arguments).replicator == lab::Replicator::java;
  return calibrate::read_table(read_file(file, {"command line"}), file,
                               in_java ? settings::ClientFamily::java : settings::ClientFamily::librdkafka);
}

calibrate::Measurements from_live_runs(const Arguments& arguments) {
  calibrate::LiveOptions options{lab_options_of(arguments), fs::read_symlink("/proc/self/exe")};
  if (const auto rounds = arguments.value("rounds"))
    options.rounds = static_cast<int>(parse_whole(*rounds, {"--rounds"}, 1, most_rounds));
  const auto table = arguments.value("save");
  if (table) {
    require_writable(*table, {"--save"});
    refuse_to_overwrite(*table, "--save", calibrate::table_of({}), "a table");
  }
  ProgressBar bar;
  auto measurements = calibrate::measure(options, shown_on(bar));
  if (table) write_file(*table, calibrate::table_of(measurements));
  return measurements;
}

Status run_calibrate(const Arguments& arguments) {
  const std::string path = preset_path(arguments);
  const auto calibration =
      calibrate::fit(arguments.operands.empty() ? from_live_runs(arguments) : from_table(arguments));
  write_file(path, calibrate::preset_of(calibration));
  print_warnings(calibration.warnings);
  report::Page page = output_page();
  calibrate::summarise(page, calibration);
  page.gap();
  page.wrapped("", fmt::format("Wrote {0}. A scenario loads it with: costs: {{preset: {0}}}", path));
  print_answer(arguments.has("json"), calibrate::json_of(calibration, path), page.text());
  return Status::fine;
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .operand = "MEASUREMENTS.csv",
          .operand_optional = true,
          .summary = "Fit the CPU costs to your measurements, or to live runs on this machine",
          .options = {{"out", "FILE", "Where to write the costs; calibration.yaml by default"},
                      {"replicator", "NAME", "What is measured: java (the default), or mirrorlab for librdkafka"},
                      {"rounds", "N", "How often each live trial is measured; 3 by default"},
                      {"save", "FILE", "Keep the live measurements as CSV"},
                      {"kafka-home", "DIR", "An unpacked Apache Kafka to run, in place of the one fetched with Maven"},
                      {"logs", "DIR", "Keep the logs and config files of the live runs here"}},
          .example = "mirrorlab calibrate measurements.csv --out costs.yaml",
          .run = run_calibrate};
}

}  // namespace mirrorlab::cli
