#pragma once

#include <optional>
#include <string>
#include <vector>

#include "experiment/metrics.hpp"

namespace mirrorlab::report {

struct Trace {
  enum class Shape { line, dashed, steps, bars, dots };

  std::string name;  // Empty keeps it out of the legend.
  std::vector<double> x;
  std::vector<double> y;  // NaN leaves a gap.
  Shape shape = Shape::line;
};

// A moment on the x axis, or a stretch of it.
struct Mark {
  std::string label;
  double from = 0;
  std::optional<double> to;
};

// Both axes start at zero, or below it if the data do.
struct Chart {
  std::string title;
  std::string x_label;
  MetricUnit x_unit = MetricUnit::seconds;
  MetricUnit y_unit = MetricUnit::count;
  std::vector<Trace> traces;
  std::vector<Mark> marks;
};

// A <figure> with a plain SVG, so that it also shows where scripts are stripped, as in most ticket systems.
std::string figure_of(const Chart& chart);

}  // namespace mirrorlab::report
