#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <future>

#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/news_log.hpp"
#include "cli/output.hpp"
#include "experiment/files.hpp"
#include "experiment/quantity.hpp"
#include "experiment/source.hpp"
#include "replicator/live/mirror/flow.hpp"
#include "settings/properties.hpp"

namespace mirrorlab::cli {
namespace {

constexpr int most_workers = 10'000;

live::Share read_share(const std::string& text) {
  const auto parts = split(text, '/');
  const auto number = parse_integer(parts.front()).value_or(0);
  const auto workers = parse_integer(parts.back()).value_or(0);
  if (parts.size() != 2 || number < 1 || number > workers || workers > most_workers) {
    throw usage_error(fmt::format("--worker {} is not one of a number of workers", text),
                      "count from 1: of two processes, give one --worker 1/2 and the other --worker 2/2");
  }
  return {static_cast<int>(number - 1), static_cast<int>(workers)};
}

settings::Dialect read_dialect(const std::string& word) {
  if (word == "apache") return settings::Dialect::apache;
  if (word == "srm") return settings::Dialect::srm;
  throw usage_error(fmt::format("there is no dialect '{}'", word), "use apache or srm");
}

live::FlowOptions read_options(const Arguments& arguments) {
  live::FlowOptions options{read_share(arguments.value("worker").value_or("1/1"))};
  if (const auto every = arguments.value("report-every")) {
    options.report_interval = parse_duration(*every, {"--report-every"});
  }
  return options;
}

std::vector<live::FlowConfig> read_config(const Arguments& arguments) {
  const auto& path = arguments.operands.front();
  const auto dialect = read_dialect(arguments.value("dialect").value_or("apache"));
  std::optional<settings::Entry> flow;
  if (const auto name = arguments.value("flow")) flow = {"--flow", *name, {"--flow"}};
  std::optional<Duration> restart_after;
  if (const auto time = arguments.value("restart-after")) restart_after = parse_duration(*time, {"--restart-after"});

  settings::Warnings warnings;
  const auto file = settings::read_properties(read_config_file(path, {}), path, warnings);
  require_few_settings(file.size(), {path});
  auto flows = live::read_flows(file, {path}, dialect, flow, warnings);
  for (auto& one : flows) one.mirror.core.restart_after = restart_after;
  std::ranges::stable_sort(warnings, {}, [](const Diagnostic& warning) { return warning.where.line; });
  std::vector<std::string> lines;
  for (const auto& warning : warnings) lines.push_back(warning.text());
  print_warnings(lines);
  return flows;
}

// Before any thread starts, so that all inherit it.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

Status replicate(const Arguments& arguments) {
  const auto options = read_options(arguments);
  const auto flows = read_config(arguments);
  NewsLog log(arguments);
  const sigset_t signals = block_stop_signals();

  std::atomic<bool> stopping = false;
  const auto run = [&](const live::FlowConfig& flow) {
    try {
      return live::run_flow(
          flow, options, [&](const live::News& news) { log.write(news); }, [&] { return stopping.load(); });
    } catch (...) {
      stopping = true;  // Running on without one flow would pass for health.
      throw;
    }
  };
  std::vector<std::future<bool>> runs;
  for (const auto& flow : flows) runs.push_back(std::async(std::launch::async, run, std::cref(flow)));

  const auto is_over = [](const auto& one) { return one.wait_for(0s) == std::future_status::ready; };
  const timespec glance{0, Duration(50ms).count()};
  while (!std::ranges::all_of(runs, is_over)) {
    if (sigtimedwait(&signals, nullptr, &glance) > 0) stopping = true;
  }
  bool healthy = true;
  for (auto& one : runs) healthy = one.get() && healthy;
  if (!healthy) print_aside("At least one task FAILED; its error is above.\n");
  return healthy ? Status::fine : Status::unmet;
}

}  // namespace

Command replicate_command() {
  return {.name = "replicate",
          .operand = "MM2.PROPERTIES",
          .summary = "Copy topics between real clusters, as MirrorMaker 2 would",
          .options = {{"worker", "I/N", "Run the I-th of N shares of the tasks, counting from 1"},
                      {"flow", "A->B", "Run this flow alone, in place of every enabled one"},
                      {"dialect", "NAME", "Read the file as apache (the default) or srm does"},
                      {"restart-after", "TIME", "Restart a failed task from its last commit after this long"},
                      {"report-every", "TIME", "How often to report rate and lag; 5s by default"},
                      {"events", "FILE", "Append what happens to this file, one JSON object a line"}},
          .example = "mirrorlab replicate mm2.properties --restart-after 30s",
          .run = replicate};
}

}  // namespace mirrorlab::cli
