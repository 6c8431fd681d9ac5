#include "testbed/report/html.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/in_effect.hpp"
#include "experiment/kinds.hpp"
#include "testbed/report/comparison.hpp"
#include "testbed/report/html_page.hpp"
#include "testbed/report/run_charts.hpp"
#include "testbed/report/sections.hpp"

namespace mirrorlab::report {
namespace {

using Rows = std::vector<HtmlPage::Row>;

class RunPage {
 public:
  RunPage(const Scenario& scenario, const Result& result, const std::vector<Result>& simulated)
      : scenario_(scenario),
        result_(result),
        simulated_(simulated),
        charts_(result, simulated.empty() ? nullptr : &simulated.front()),
        page_(fmt::format("Mirrorlab: {}, {}", result.scenario,
                          result.backend == "sim" ? "simulated" : "on real Kafka")) {}

  std::string text(const std::string& command) {
    add_verdict();
    if (!simulated_.empty()) add_comparison();
    for (const Pipeline& pipeline : scenario_.pipelines) add_pipeline(pipeline);
    for (const Cluster& cluster : scenario_.clusters) add_cluster(cluster);
    add_events();
    add_settings();
    add_limits();
    add_command(command);
    return page_.text();
  }

 private:
  void add_verdict() {
    const Judgement judgement = judgement_of(result_);
    page_.headline(judgement.headline.text, judgement.headline.tone);
    for (const auto& [lead, text, tone] : judgement.findings) page_.paragraph(lead + text, tone);
    if (!judgement.shortfalls.empty()) page_.list(judgement.shortfalls);
    if (!scenario_.description.empty()) page_.paragraph(scenario_.description);
    if (!result_.warnings.empty()) {
      page_.begin_fold(counted(std::ssize(result_.warnings), "warning"));
      page_.list(result_.warnings);
      page_.end_fold();
    }
    add_expectations();
  }

  void add_expectations() {
    Rows rows;
    for (const auto& [expectation, actual, met] : result_.expectations) {
      rows.push_back({expectation.metric, wanted_by(expectation, actual), format_metric(expectation.metric, actual),
                      met ? "met" : "NOT MET"});
    }
    add_folded_table(counted(std::ssize(rows), "expectation"), {"Metric", "Wanted", "Actual", "Verdict"}, rows);
  }

  void add_comparison() {
    page_.heading("Live beside simulated");
    page_.paragraph("The verdict and the figures below are the live run's. The charts show the first simulated seed.");
    const Rows rows = comparison_rows(result_, simulated_);
    page_.table(rows.front(), {rows.begin() + 1, rows.end()});
  }

  void add_pipeline(const Pipeline& pipeline) {
    page_.heading(fmt::format("Pipeline {} ({})", pipeline.name, kind_of(pipeline)));
    page_.charts(charts_.of_pipeline(pipeline.name));
    if (const auto more = charts_.of_its_kind(pipeline.name); !more.empty()) {
      page_.begin_fold(counted(std::ssize(more), "more chart"));
      page_.charts(more);
      page_.end_fold();
    }
    const Value* bottleneck = find_field(result_.metrics, pipeline.name + ".bottleneck");
    const auto* cause = bottleneck != nullptr ? std::get_if<std::string>(bottleneck) : nullptr;
    page_.heading(
        fmt::format("Why {} ended so (bottleneck: {})", pipeline.name, cause != nullptr ? *cause : "not measured"));
    for (const auto& [name, text] : result_.explanations) {
      if (name == pipeline.name) add_explanation(text);
    }
    page_.grid(metrics_rows(result_, pipeline.name));
    for (const Table& table : result_.tables) {
      if (table.name == pipeline.name + ".tasks" && !table.rows.empty()) page_.charts(charts_.of_tasks(table));
    }
    for (const Table& table : result_.tables) {
      if (table.name.compare(0, table.name.rfind('.'), pipeline.name) == 0) add_table(table);
    }
  }

  // A line that starts with two blanks is a setting, and those in a row belong together.
  void add_explanation(std::string_view text) {
    std::vector<std::string> settings;
    while (!text.empty()) {
      const auto line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      if (line.starts_with("  ")) {
        settings.emplace_back(line.substr(2));
        if (!text.starts_with("  ")) page_.code(join(std::exchange(settings, {}), "\n"));
      } else if (!trim(line).empty()) {
        page_.paragraph(line);
      }
    }
  }

  void add_table(const Table& table) {
    HtmlPage::Row header;
    Rows rows;
    for (const Fields& fields : table.rows) {
      auto& row = rows.emplace_back();
      for (const auto& [name, value] : fields) {
        if (rows.size() == 1) header.push_back(name);
        row.push_back(format_metric(name, value));
      }
    }
    add_folded_table(fmt::format("{}: {}", table.name, counted(std::ssize(rows), "row")), header, rows);
  }

  void add_folded_table(const std::string& summary, const HtmlPage::Row& header, const Rows& rows) {
    if (rows.empty()) return;
    page_.begin_fold(summary);
    page_.table(header, rows);
    page_.end_fold();
  }

  void add_cluster(const Cluster& cluster) {
    page_.heading("Cluster " + cluster.name);
    page_.charts(charts_.of_cluster(cluster.name));
    page_.grid(metrics_rows(result_, cluster.name));
  }

  void add_events() {
    Rows rows;
    for (const RunEvent& event : result_.events) {
      rows.push_back({fmt::format("{:.2f}\u00a0s", event.at), event.kind, event.where, event.message});
    }
    if (!rows.empty()) page_.heading("Events");
    add_folded_table(counted(std::ssize(rows), "event"), {"At", "Kind", "Where", "What"}, rows);
  }

  void add_settings() {
    page_.heading("Settings in effect");
    if (result_.backend != "sim") {
      page_.paragraph("These are as Mirrorlab reads the scenario. The warnings say where the live run differed.");
    }
    for (const settings::Listing& listing : settings_in_effect(scenario_)) {
      Rows rows;
      for (const auto& [key, value, origin] : listing.rows()) rows.push_back({key, value, origin});
      add_folded_table(listing.owner(), {"Setting", "Value", "From"}, rows);
    }
  }

  void add_limits() {
    const auto& limits = (simulated_.empty() ? result_ : simulated_.front()).not_modelled;
    if (limits.empty()) return;
    page_.heading("What is not modelled");
    page_.list(limits);
  }

  void add_command(const std::string& command) {
    page_.heading("To run it again");
    page_.code(command);
    page_.paragraph(fmt::format("Seed {}, with {}. Made by Mirrorlab {}.", result_.seed, versions_text(result_),
                                MIRRORLAB_VERSION));
  }

  const Scenario& scenario_;
  const Result& result_;
  const std::vector<Result>& simulated_;
  RunCharts charts_;
  HtmlPage page_;
};

}  // namespace

std::string html(ScenarioSource source, const Result& result, const std::string& command) {
  return html(std::move(source), result, {}, command);
}

std::string html(ScenarioSource source, const Result& live, const std::vector<Result>& simulated,
                 const std::string& command) {
  return RunPage(read_scenario(source), live, simulated).text(command);
}

}  // namespace mirrorlab::report
