#include "testbed/report/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/metrics.hpp"
#include "testbed/report/sections.hpp"

namespace mirrorlab::report {
namespace {

void add_numbers(Page& page, const Result& result, const std::string& pipeline) {
  const Page::Rows rows = metrics_rows(result, pipeline);
  if (rows.empty()) return;
  page.heading("Pipeline " + pipeline);
  page.grid(rows);
}

void add_explanation(Page& page, const std::string& pipeline, std::string_view text) {
  if (trim(text).empty()) return;
  page.heading(fmt::format("Why {} ended so", pipeline));
  for (bool first = true; !text.empty(); first = false) {
    const auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (trim(line).empty()) continue;
    if (line.starts_with("  ")) {
      page.unwrapped(fmt::format("  {}", line));  // A setting or a command, to be copied whole.
    } else {
      if (!first) page.gap();
      page.wrapped("  ", line);
    }
  }
}

bool is_nothing(const Value& value) {
  return value == Value{} || value == Value{std::int64_t{0}} || value == Value{0.0};
}

void add_clusters(Page& page, const Result& result) {
  Page::Rows rows;
  for (const auto& [path, value] : result.metrics) {
    const auto dot = path.rfind('.');
    const auto owner = path.substr(0, dot);
    const auto is_owner = [&](const auto& explanation) { return explanation.first == owner; };
    if (is_nothing(value) || std::ranges::any_of(result.explanations, is_owner)) continue;
    const auto figure = path.substr(dot + 1) + " " + format_metric(path, value);
    if (!rows.empty() && rows.back().first == owner) {
      rows.back().second += ", " + figure;
    } else {
      rows.emplace_back(owner, figure);
    }
  }
  if (rows.empty()) return;
  page.heading("Clusters");
  page.definitions(rows);
}

std::string omissions(const std::vector<std::string>& not_modelled) {
  return counted(std::ssize(not_modelled), "known omission") + "; see not_modelled in --json";
}

std::string speed(const RunFacts& run) {
  auto text = fmt::format("{} simulated in {}", format_seconds(run.simulated_time), format_seconds(run.wall_time));
  if (run.wall_time > 0) {
    const double times = run.simulated_time / run.wall_time;
    text += fmt::format(" ({:.{}f}x real time)", times, times < 10 ? 2 : 0);
  }
  return text + ", " + counted(run.requests, "request");
}

void add_footer(Page& page, const Result& result) {
  const std::string versions = versions_text(result);
  Page::Rows rows{{"Scenario", fmt::format("{}, seed {}", result.scenario, result.seed)}};
  if (!versions.empty()) rows.emplace_back("Versions", versions);
  if (!result.warnings.empty()) {
    rows.emplace_back("Warnings", fmt::format("{}, on standard error", result.warnings.size()));
  }
  if (!result.not_modelled.empty()) rows.emplace_back("Not modelled", omissions(result.not_modelled));
  if (result.backend == "sim") rows.emplace_back("Speed", speed(result.run));
  page.heading("This run");
  page.definitions(rows);
}

}  // namespace

Page::Rows metrics_rows(const Result& result, const std::string& owner) {
  Page::Rows rows;
  for (const auto& [path, value] : result.metrics) {
    const auto dot = path.rfind('.');
    if (path.compare(0, dot, owner) == 0) rows.emplace_back(path.substr(dot + 1), format_metric(path, value));
  }
  return rows;
}

std::string versions_text(const Result& result) {
  std::vector<std::string> versions;
  for (const auto& [name, version] : result.versions) {
    if (const auto* text = std::get_if<std::string>(&version)) versions.push_back(name + " " + *text);
  }
  return join(versions, ", ");
}

std::string summary(const Result& result, Style style) {
  Page page(style);
  add_verdict(page, result);
  for (const auto& explanation : result.explanations) {
    add_numbers(page, result, explanation.first);
    add_lag_chart(page, result, explanation.first);
  }
  add_events(page, result);
  for (const auto& [pipeline, text] : result.explanations) add_explanation(page, pipeline, text);
  add_clusters(page, result);
  add_footer(page, result);
  return page.text();
}

}  // namespace mirrorlab::report
