#include "testbed/plan/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/metrics.hpp"
#include "testbed/plan/wording.hpp"
#include "testbed/report/html_page.hpp"
#include "testbed/report/run_charts.hpp"
#include "testbed/report/sections.hpp"
#include "testbed/report/text_page.hpp"

namespace mirrorlab::plan {
namespace {

using report::TextPage;
using report::Tone;
using Row = std::vector<std::string>;
using Rows = std::vector<Row>;

constexpr std::size_t resources_shown = 5;
constexpr int points_shown = 12;
constexpr int bar_width = 36;

// The first few, then ever fewer, and always the plan's and the rule's.
void add_curve(TextPage& page, const Scaling& scaling, bool feasible) {
  const double most = std::ranges::max(scaling.curve, {}, &Scaling::Point::capacity).capacity;
  const double spacing = std::pow(static_cast<double>(scaling.curve.back().tasks), 1.0 / (points_shown - 1));
  Rows rows;
  double next = 0;
  for (const auto& [tasks, throughput, capacity] : scaling.curve) {
    std::vector<std::string> marks;
    if (tasks == scaling.tasks) marks.emplace_back(feasible ? "plan" : "closest");
    if (tasks == scaling.rule.tasks) marks.emplace_back("rule of thumb");
    if (marks.empty() && tasks < next && tasks != scaling.curve.back().tasks) continue;
    next = std::floor(tasks * spacing);
    const auto bar = std::string(most > 0 ? std::lround(bar_width * capacity / most) : 0, '#');
    rows.push_back({std::to_string(tasks), format_rate(throughput), format_rate(capacity), bar,
                    marks.empty() ? "" : "<- " + join(marks, ", ")});
  }
  page.table({"Tasks", "Throughput", "Keeps up with", "", ""}, rows);
}

void add_curve(report::HtmlPage& page, const Scaling& scaling, bool feasible) {
  using Shape = report::Trace::Shape;
  report::Trace capacity{"Keeps up with"};
  report::Trace throughput{.name = "Throughput", .shape = Shape::dots};
  for (const Scaling::Point& point : scaling.curve) {
    capacity.x.push_back(point.tasks);
    capacity.y.push_back(point.capacity);
    throughput.y.push_back(point.throughput);
  }
  throughput.x = capacity.x;
  const report::Trace load{"Load", {0, capacity.x.back()}, {scaling.offered, scaling.offered}, Shape::dashed};
  page.charts({{.title = "Throughput against tasks",
                .x_label = "Tasks",
                .x_unit = MetricUnit::count,
                .y_unit = MetricUnit::bytes_per_second,
                .traces = {capacity, throughput, load},
                .marks = {{feasible ? "plan" : "closest", static_cast<double>(scaling.tasks)},
                          {"rule of thumb", static_cast<double>(scaling.rule.tasks)}}}});
}

Rows resource_rows(const PipelineEstimate& estimate, std::size_t most) {
  Rows rows;
  for (const Utilisation& used : estimate.resources) {
    if (rows.size() < most) rows.push_back({percent(used.share), std::string(name_of(used.cause)), used.resource});
  }
  return rows;
}

std::string spread(const Plan& plan, const Expectation& expectation) {
  const auto [low, high] = spread_of(plan, expectation);
  const auto from = format_metric(expectation.metric, low);
  const auto to = format_metric(expectation.metric, high);
  return from == to ? from : from + " to " + to;
}

template <typename Page>
class Story {
 public:
  Story(Page& page, const Plan& plan) : page_(page), plan_(plan) {}

  void tell() {
    add_verdict();
    add_goal();
    if (plan_.feasible) add_patch();
    if (!plan_.feasible) add_explanation();
    for (const Scaling& scaling : plan_.scalings) {
      page_.heading(fmt::format("Throughput of {} against tasks, by the estimate, at a load of {}", scaling.pipeline,
                                format_rate(scaling.offered)));
      add_curve(page_, scaling, plan_.feasible);
      page_.paragraph(rule_text(scaling, plan_.feasible));
    }
    if (plan_.limit) add_limit(*plan_.limit);
    add_method();
  }

 private:
  void add_verdict() {
    const auto with =
        plan_.question.headroom > 0 ? fmt::format(" with {:g}% more load", 100 * plan_.question.headroom) : "";
    if (plan_.obstacle) {
      page_.headline(
          fmt::format("NO PLAN: nothing that was {} meets the goal{}", plan_.exhaustive ? "allowed" : "tried", with),
          Tone::bad);
      page_.paragraph(obstacle_text(plan_, *plan_.obstacle));
    } else if (plan_.changes.empty()) {
      page_.headline(fmt::format("NO CHANGE: the scenario meets the goal{}, and nothing cheaper was found", with),
                     Tone::good);
    } else {
      page_.headline(
          fmt::format("PLAN: the goal is met{} after {}", with, counted(std::ssize(plan_.changes), "change")),
          Tone::good);
    }
    for (const auto& caution : plan_.cautions) page_.paragraph(caution, Tone::caution);
    Rows rows;
    for (const auto& [path, from, to] : plan_.kept) rows.push_back({path, from, "the same"});
    for (const auto& [path, from, to] : plan_.changes) rows.push_back({path, from.empty() ? "the default" : from, to});
    if (rows.empty()) return;
    page_.heading(plan_.feasible ? "Settings" : "What came closest");
    page_.table({"Setting", "Now", plan_.feasible ? "Plan" : "Closest"}, rows);
  }

  void add_goal() {
    Rows rows;
    for (const auto& [expectation, actual, met] : judge(plan_.goal, plan_.before)) {
      rows.push_back({expectation.metric, report::wanted_by(expectation, actual),
                      format_metric(expectation.metric, actual) + (met ? "" : " (not met)"),
                      spread(plan_, expectation)});
    }
    page_.heading("Goal");
    page_.table({"Metric", "Wanted", "Now",
                 plan_.feasible ? "Plan, on " + counted(std::ssize(plan_.seeds), "seed")
                                : fmt::format("Closest, on seed {}", plan_.results.front().seed)},
                rows);
  }

  void add_patch() {
    const Patch& patch = plan_.patch;
    if (!patch.diff.empty()) {
      page_.heading(patch.folder.empty()
                        ? "Your files, as mirrorlab show prints them"
                        : fmt::format("Your files (save this with --diff FILE, and run patch -p0 < FILE {})",
                                      patch.folder == "." ? "here" : "in " + patch.folder));
      page_.code(patch.diff);
    }
    if (!patch.sets.empty()) {
      page_.heading("Set these with --set, or by hand");
      page_.code(join(patch.sets, "\n"));
    }
    if (!patch.elsewhere.empty()) {
      page_.heading("On the real system");
      page_.code(join(patch.elsewhere, "\n"));
    }
  }

  void add_explanation() {
    for (const auto& [pipeline, text] : plan_.results.front().explanations) {
      if (pipeline != plan_.obstacle.value_or(Bottleneck{}).pipeline) continue;
      page_.heading("Why the closest run ended so");
      for (std::string_view rest = text; !rest.empty();) {
        const auto line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        line.starts_with("  ") ? page_.code(line) : page_.paragraph(line);
      }
    }
  }

  void add_limit(const LoadLimit& limit) {
    page_.heading("Where it stops working");
    page_.paragraph(limit_text(plan_, limit));
    for (const PipelineEstimate& estimate : plan_.estimate.pipelines) {
      page_.heading(fmt::format("What {} uses the most, by the estimate", estimate.name));
      page_.table({"Used", "Limit", "Resource"}, resource_rows(estimate, resources_shown));
    }
  }

  void add_method() {
    page_.heading("How it was found");
    page_.paragraph(fmt::format("{} for {}, {}. Varied: {}.", counted(plan_.simulations, "simulation"), plan_.scenario,
                                plan_.exhaustive                   ? "through every cheaper choice that had a chance"
                                : plan_.estimate.pipelines.empty() ? "by bisection"
                                                                   : "guided by the estimate",
                                plan_.varied.empty() ? "nothing" : join(plan_.varied, ", ")));
    page_.paragraph("Not modelled: " + join(plan_.results.front().not_modelled, "; ") + ".");
  }

  Page& page_;
  const Plan& plan_;
};

// Each of the plan's charts, with the scenario as it stands beside it.
void add_runs(report::HtmlPage& page, const Plan& plan) {
  const report::RunCharts planned(plan.results.front(), nullptr);
  const report::RunCharts before(plan.before, nullptr);
  for (const auto& [pipeline, explanation] : plan.results.front().explanations) {
    auto charts = planned.of_pipeline(pipeline);
    std::erase_if(charts, [](const report::Chart& chart) { return chart.traces.size() != 1; });
    for (const report::Chart& old : before.of_pipeline(pipeline)) {
      const auto same = std::ranges::find(charts, old.title, &report::Chart::title);
      if (same == charts.end() || plan.changes.empty()) continue;
      same->traces.front().name = plan.feasible ? "Plan" : "Closest";
      same->traces.push_back({"Now", old.traces.front().x, old.traces.front().y, report::Trace::Shape::dashed});
    }
    page.heading(fmt::format("{} over time, on seed {}", pipeline, plan.results.front().seed));
    page.charts(charts);
  }
}

}  // namespace

std::string summary(const Plan& plan, report::Style style) {
  TextPage page(style);
  Story(page, plan).tell();
  return page.text();
}

std::string summary(const Estimate& estimate, report::Style style) {
  TextPage page(style);
  page.headline("ESTIMATE: the steady state at the peak load, by arithmetic alone", Tone::heading);
  for (const PipelineEstimate& one : estimate.pipelines) {
    page.heading("Pipeline " + one.name);
    std::string text =
        fmt::format("It {}: {} arrive and {} get through, on {}.", one.keeps_up() ? "keeps up" : "does not keep up",
                    format_rate(one.offered), format_rate(one.throughput), counted(one.tasks, "task"));
    if (std::isfinite(one.load_limit))
      text += fmt::format(" At {:.3g}x this load it is limited by {}.", one.load_limit, one.resources.front().resource);
    if (one.catch_up_time > 0.0) text += fmt::format(" It catches up in {}.", format_seconds(*one.catch_up_time));
    if (!one.catch_up_time && estimate.outage > Duration{}) text += " It never catches up.";
    page.paragraph(text, one.keeps_up() ? Tone::plain : Tone::caution);
    page.table({"Used", "Limit", "Resource"}, resource_rows(one, one.resources.size()));
  }
  page.heading("Not estimated");
  page.paragraph("Run the scenario to see " + join(not_estimated(), "; ") + ".");
  return page.text();
}

std::string html(const Plan& plan, const std::string& command) {
  report::HtmlPage page("Mirrorlab: a plan for " + plan.scenario);
  Story(page, plan).tell();
  add_runs(page, plan);
  if (!plan.warnings.empty()) {
    page.heading("Warnings");
    page.list(plan.warnings);
  }
  page.heading("To repeat it");
  page.code(command);
  return page.text();
}

}  // namespace mirrorlab::plan
