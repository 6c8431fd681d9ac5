#include "testbed/init/init.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress_bar.hpp"
#include "experiment/quantity.hpp"
#include "testbed/report/shell.hpp"

namespace mirrorlab::cli {
namespace {

init::Request request_of(const Arguments& arguments) {
  init::Request request{.files = arguments.operands,
                        .force = arguments.has("force"),
                        .flow = arguments.value("flow"),
                        .client = arguments.value("client"),
                        .kafka = arguments.value("kafka"),
                        .dialect = arguments.value("dialect"),
                        .bootstrap = arguments.value("bootstrap"),
                        .command_config = arguments.value("command-config"),
                        .topics = arguments.value("topics")};
  request.out = arguments.value("out").value_or(request.out);
  for (const std::string option : {"command-config", "topics", "sample", "timeout"}) {
    if (request.bootstrap || !arguments.has(option)) continue;
    throw usage_error("--" + option + " is for a live cluster, and none is named", "add --bootstrap HOST:PORT");
  }
  if (const auto time = arguments.value("sample")) request.sample = parse_duration(*time, {"--sample"});
  if (const auto time = arguments.value("timeout")) request.timeout = parse_duration(*time, {"--timeout"});
  return request;
}

std::string summary(const init::Draft& draft) {
  auto page = output_page();
  page.heading(fmt::format("Wrote {}", join(draft.written, " and ")));
  page.gap();
  page.wrapped("", fmt::format("Its answers are only as good as these {} values, each marked GUESS in it:",
                               draft.guesses.size()));
  report::Page::Rows rows;
  for (const auto& guess : draft.guesses)
    rows.emplace_back(guess.path, fmt::format("{} ({})", guess.value, guess.reason));
  page.definitions(rows);
  page.gap();
  page.unwrapped("Next: " + report::shell_command("run", {draft.written.front()}, {}));
  return page.text();
}

init::Draft write_with_progress(const init::Request& request) {
  ProgressBar bar;
  return init::write_scenario(request, [&](double share) { bar.show(share, "sampling the cluster"); });
}

Status run_init(const Arguments& arguments) {
  const auto draft = write_with_progress(request_of(arguments));
  print_warnings(draft.warnings);
  print_answer(arguments.has("json"), init::to_json(draft), draft.written.empty() ? draft.text : summary(draft));
  return Status::fine;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .operand = "FILE...",
      .operand_optional = true,
      .summary = "Write a first scenario from config files, a topic table or a live cluster",
      .options = {{"out", "FILE", "Where to write it (default scenario.yaml); - prints it"},
                  {"force", "", "Replace that file if it exists"},
                  {"flow", "A->B", "The flow, if the mirror's files have several"},
                  {"client", "C", "The client of the mirror or producer, such as java-3.9"},
                  {"kafka", "V", "The brokers' version"},
                  {"dialect", "D", "How an mm2.properties is read: apache or srm"},
                  {"bootstrap", "HOST:PORT", "Take topics, settings and rates from this cluster, which is only read"},
                  {"command-config", "FILE", "The security settings for it, as Kafka's tools take them"},
                  {"topics", "PATTERN", "Take only its topics that match this regular expression"},
                  {"sample", "TIME", "How long to watch its rates (default 10 s)"},
                  {"timeout", "TIME", "How long to wait for each of its answers (default 15 s)"}},
      .example = "mirrorlab init mm2.properties source=east.properties topics.csv",
      .run = run_init};
}

}  // namespace mirrorlab::cli
