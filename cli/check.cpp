#include "testbed/check/check.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress_bar.hpp"
#include "cli/scenario_options.hpp"
#include "experiment/files.hpp"
#include "testbed/check/battery.hpp"
#include "testbed/check/deployment.hpp"
#include "testbed/check/output.hpp"
#include "testbed/check/rule.hpp"
#include "testbed/report/shell.hpp"

namespace mirrorlab::cli {
namespace {

std::string format_of(const Arguments& arguments) {
  auto format = arguments.value("format").value_or(arguments.has("json") ? "json" : "text");
  if (format != "text" && format != "json" && format != "sarif") {
    throw usage_error("there is no format '" + format + "'", "give text, json or sarif");
  }
  if (format == "text" && arguments.has("json")) throw usage_error("--json and --format text disagree", "give one");
  return format;
}

check::Request request_of(const Arguments& arguments, std::vector<Diagnostic>& unread) {
  check::Request request;
  for (const auto& operand : arguments.operands) {
    auto file = check::named_file(operand);
    try {
      file.bytes = read_config_file(file.name, arguments.operands.size() > 1 ? Location{file.name} : Location{});
      request.files.push_back(std::move(file));
    } catch (const InputError& error) {
      if (arguments.operands.size() == 1) throw;
      unread.push_back(error.diagnostic());
    }
  }
  for (const auto& [name, values] : arguments.options) {
    for (const auto& value : values) request.options.set(name, value);
  }
  return request;
}

check::Report report_on(const Arguments& arguments) {
  std::vector<Diagnostic> unread;
  const auto request = request_of(arguments, unread);
  auto report = check::check_files(request);
  std::vector<check::Finding> found;
  for (const auto& error : unread) {
    check::Findings(check::unreadable_code, found).error({error.where}, error.cause, error.fix);
    report.unreadable.push_back(error);
  }
  check::add_findings(report, std::move(found), request);
  if (!arguments.has("scenario") || !report.unreadable.empty()) return report;
  const auto scenario = open_with_options(arguments.value("scenario").value_or(""), arguments);
  if (report.flows == 1) report = check::check_files(check::sized_by(scenario, request));
  ProgressBar bar;
  const auto show = [&](double share) { bar.show(share, "trying faults"); };
  check::add_findings(report, check::run_battery(scenario, request, show), request);
  return report;
}

// Nothing is suggested for files on which the real system would not start.
std::string next_step(const Arguments& arguments, const check::Report& report) {
  const bool is_foreign = std::ranges::count(report.files, "other", &check::CheckedFile::kind) > 0;
  if (is_foreign || arguments.has("scenario") || arguments.has("kind") || report.count(check::Severity::error) > 0)
    return "";
  report::ShellOptions options;
  for (const char* name : {"kafka", "client", "dialect"}) {
    if (arguments.has(name)) options.emplace_back(name, arguments.value(name));
  }
  auto page = output_page();
  page.unwrapped("To simulate it: " + report::shell_command("init", arguments.operands, options));
  return "\n" + page.text();
}

Status run_check(const Arguments& arguments) {
  const auto format = format_of(arguments);
  const auto report = report_on(arguments);
  for (const auto& error : report.unreadable) print_error(error, "bad input", false);
  const auto text =
      check::to_text(report, arguments.has("effective"), output_page().style()) + next_step(arguments, report);
  print_answer(format != "text", format == "sarif" ? check::to_sarif(report) : check::to_json(report), text);

  if (!report.unreadable.empty()) return Status::bad_input;
  const bool warned = arguments.has("strict") && report.count(check::Severity::warning) > 0;
  return warned || report.count(check::Severity::error) > 0 ? Status::unmet : Status::fine;
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .operand = "FILE...",
      .summary =
          "Find lines that do nothing, stop the system or risk data in config files; source=FILE and "
          "target=FILE say which end of a mirror a broker is",
      .options = {{"kafka", "V", "The version of the brokers, and of Java clients unless --client is given"},
                  {"client", "C", "The client that reads the files, such as java-3.9 or librdkafka-2.3"},
                  {"dialect", "D", "How an mm2.properties is read: apache (default) or srm"},
                  {"spark", "V", "The version of Spark"},
                  {"jdk", "V", "The version of the JDK that Spark runs on"},
                  {"aerospike", "V", "The version of Aerospike"},
                  {"kind", "K",
                   "What the files are, where their contents do not tell: mm2, connector, worker, strimzi, broker, "
                   "producer, cdc, consumer, spark, aerospike or asinfo"},
                  {"workers", "N", "How many workers run the mirror"},
                  {"cores", "N", "The cores of one worker"},
                  {"heap", "SIZE", "The heap of one worker, such as 4g"},
                  {"partitions", "N", "How many partitions the mirror copies"},
                  {"scenario", "S", "Also run the files through this scenario's loads and a battery of faults"},
                  {"effective", "", "Also print what each client really gets, and from which line"},
                  {"format", "F", "text (default), json or sarif"},
                  {"strict", "", "Exit 1 on a warning too"},
                  {.name = "ignore", .value = "CODE", .meaning = "Silence a rule; may be repeated", .repeats = true}},
      .example = "mirrorlab check mm2.properties source=east.properties target=west.properties --kafka 3.9",
      .run = run_check};
}

}  // namespace mirrorlab::cli
