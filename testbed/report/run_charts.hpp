#pragma once

#include <string>
#include <vector>

#include "experiment/result.hpp"
#include "testbed/report/svg_chart.hpp"

namespace mirrorlab::report {

// The charts of a run, with its faults marked. A live run may have a simulation to draw beside it.
class RunCharts {
 public:
  RunCharts(const Result& result, const Result* simulated);

  // Lag, throughput, latency and RPO.
  [[nodiscard]] std::vector<Chart> of_pipeline(const std::string& name) const;
  // The series that a pipeline has beside those.
  [[nodiscard]] std::vector<Chart> of_its_kind(const std::string& name) const;
  [[nodiscard]] std::vector<Chart> of_tasks(const Table& tasks) const;
  [[nodiscard]] std::vector<Chart> of_cluster(const std::string& name) const;

 private:
  // Adds none if the series has no value.
  void add(std::vector<Chart>& charts, const std::string& name, std::string title, MetricUnit unit,
           Trace::Shape shape = Trace::Shape::line) const;

  const Result& result_;
  const Result* simulated_;
  std::vector<Mark> faults_;
};

}  // namespace mirrorlab::report
