#include "testbed/report/run_charts.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "testbed/report/sections.hpp"

namespace mirrorlab::report {
namespace {

std::vector<Mark> fault_marks(const std::vector<RunEvent>& events) {
  std::vector<Mark> marks;
  std::vector<const RunEvent*> starts;
  for (const RunEvent& event : events) {
    if (is_fault(event)) {
      marks.push_back({event.kind + " " + event.where, event.at});
      starts.push_back(&event);
    } else if (event.kind == "fault_ended") {
      for (std::size_t index = 0; index < marks.size(); ++index) {
        const RunEvent& start = *starts[index];
        if (marks[index].to || start.where != event.where || event.message.find(start.kind) == std::string::npos)
          continue;
        marks[index].to = event.at;
        break;
      }
    }
  }
  return marks;
}

Trace trace_of(const Result& result, const std::string& name, std::string label, Trace::Shape shape) {
  const auto times = series(result, "time");
  const auto values = series(result, name);
  return {std::move(label), {times.begin(), times.end()}, {values.begin(), values.end()}, shape};
}

bool has_values(const Trace& trace) {
  return std::ranges::any_of(trace.y, [](double value) { return std::isfinite(value); });
}

// Drawn already, or the same figures under a dashboard's names.
bool is_common(const std::string& series) {
  static const std::set<std::string> names{"lag",    "rpo",       "throughput",  "latency",
                                           "memory", "byte-rate", "record-rate", "replication-latency-ms-avg"};
  return names.contains(series);
}

MetricUnit unit_of_added(const std::string& series) {
  for (const auto owner : {MetricOwner::spark, MetricOwner::xdr}) {
    for (const auto* suffix : {"", "_max", "_mean"}) {
      if (const Metric* metric = find_metric(owner, series + suffix)) return metric->unit;
    }
  }
  return series == "cpu" ? MetricUnit::share : MetricUnit::count;
}

}  // namespace

RunCharts::RunCharts(const Result& result, const Result* simulated)
    : result_(result), simulated_(simulated), faults_(fault_marks(result.events)) {}

void RunCharts::add(std::vector<Chart>& charts, const std::string& name, std::string title, MetricUnit unit,
                    Trace::Shape shape) const {
  Chart chart{.title = std::move(title), .x_label = "Time", .y_unit = unit, .marks = faults_};
  chart.traces.push_back(trace_of(result_, name, simulated_ != nullptr ? "live" : "", shape));
  if (!has_values(chart.traces.front())) return;
  if (simulated_ != nullptr) chart.traces.push_back(trace_of(*simulated_, name, "simulated", Trace::Shape::dashed));
  charts.push_back(std::move(chart));
}

std::vector<Chart> RunCharts::of_pipeline(const std::string& name) const {
  std::vector<Chart> charts;
  add(charts, name + ".lag", "Lag, in records waiting", MetricUnit::count);
  add(charts, name + ".throughput", "Throughput", MetricUnit::bytes_per_second);
  add(charts, name + ".latency", "Mean latency of the records that arrived", MetricUnit::seconds);
  add(charts, name + ".rpo", "RPO: the age of the oldest waiting record", MetricUnit::seconds);
  return charts;
}

std::vector<Chart> RunCharts::of_its_kind(const std::string& name) const {
  std::vector<Chart> charts;
  for (const Series& series : result_.timeline) {
    const auto dot = series.name.rfind('.');
    const auto own = series.name.substr(dot + 1);
    const bool moves = std::ranges::any_of(series.values, [](double value) { return value != 0; });
    if (dot != std::string::npos && series.name.compare(0, dot, name) == 0 && !is_common(own) && moves) {
      add(charts, series.name, own, unit_of_added(own));
    }
  }
  return charts;
}

std::vector<Chart> RunCharts::of_tasks(const Table& tasks) const {
  const auto chart_of = [&](std::string title, std::string_view field, MetricUnit unit) {
    Trace bars{.shape = Trace::Shape::bars};
    for (const Fields& row : tasks.rows) {
      const Value* value = find_field(row, field);
      bars.x.push_back(static_cast<double>(bars.x.size()));
      bars.y.push_back(value != nullptr ? number_in(*value).value_or(NAN) : NAN);
    }
    return Chart{std::move(title), "Task", MetricUnit::count, unit, {bars}};
  };
  return {chart_of("Throughput by task", "throughput", MetricUnit::bytes_per_second),
          chart_of("Greatest RPO by task", "rpo_max", MetricUnit::seconds)};
}

std::vector<Chart> RunCharts::of_cluster(const std::string& name) const {
  std::vector<Chart> charts;
  add(charts, name + ".smallest_isr", "ISR size: the smallest of any partition", MetricUnit::count,
      Trace::Shape::steps);
  add(charts, name + ".UnderReplicatedPartitions", "Under-replicated partitions", MetricUnit::count,
      Trace::Shape::steps);
  return charts;
}

}  // namespace mirrorlab::report
