#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/format.hpp"
#include "testbed/report/sections.hpp"

namespace mirrorlab::report {
namespace {

constexpr int rows = 6;
constexpr int columns = 72;  // Leaves room for the longest label.
constexpr int steps_a_row = 8;

struct Glyphs {
  std::array<const char*, steps_a_row + 1> bar;
  const char* side;
  const char* side_tick;
  const char* corner;
  const char* floor;
  const char* fault;
};
constexpr Glyphs unicode{{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"}, "│", "┤", "└", "─", "▲"};
constexpr Glyphs ascii{{" ", ".", ".", ".", ":", ":", ":", "#", "#"}, "|", "+", "+", "-", "^"};

int column_of(double time, double end) {
  return static_cast<int>(std::clamp(time / end * columns, 0.0, columns - 1.0));
}

// The greatest value in each column, so that no spike is lost. A sample stands for the time since the one before.
std::array<double, columns> peaks(std::span<const double> times, std::span<const double> values) {
  std::array<double, columns> peak{};
  int next = 0;
  for (std::size_t i = 0; i < std::min(times.size(), values.size()); ++i) {
    const int last = column_of(times[i], times.back());
    for (int column = std::min(next, last); column <= last; ++column) {
      if (std::isfinite(values[i])) peak.at(column) = std::max(peak.at(column), values[i]);
    }
    next = last + 1;
  }
  return peak;
}

std::string bars(const std::array<double, columns>& peak, double top, int row, const Glyphs& glyphs) {
  std::string line;
  for (const double value : peak) {
    const int height = static_cast<int>(std::ceil(value / top * rows * steps_a_row));
    line += glyphs.bar.at(std::clamp(height - row * steps_a_row, 0, steps_a_row));
  }
  return line.erase(line.find_last_not_of(' ') + 1);
}

std::string time_axis(const Result& result, double end, const Glyphs& glyphs) {
  std::array<const char*, columns> marks{};
  marks.fill(glyphs.floor);
  for (const auto& event : result.events) {
    if (is_fault(event)) marks.at(column_of(event.at, end)) = glyphs.fault;
  }
  std::string line = glyphs.corner;
  for (const char* mark : marks) line += mark;
  return line;
}

}  // namespace

std::span<const double> series(const Result& result, const std::string& name) {
  const auto found = std::ranges::find(result.timeline, name, &Series::name);
  if (found == result.timeline.end()) return {};
  return found->values;
}

void add_lag_chart(Page& page, const Result& result, const std::string& pipeline) {
  const auto times = series(result, "time");
  if (times.empty() || !(times.back() > 0)) return;
  const double end = times.back();
  const auto peak = peaks(times, series(result, pipeline + ".lag"));
  const double top = std::ranges::max(peak);
  if (top == 0) return;

  const auto& glyphs = page.style().unicode ? unicode : ascii;
  const auto key = std::ranges::any_of(result.events, is_fault) ? fmt::format(" ({} fault)", glyphs.fault) : "";
  page.heading(fmt::format("Lag of {}, in records waiting{}", pipeline, key));

  const auto top_label = format_count(std::llround(top));
  const auto margin = top_label.size() + 2;
  for (int row = rows - 1; row >= 0; --row) {
    const bool first = row == rows - 1;
    page.unwrapped(fmt::format("{:>{}} {}{}", first ? top_label : "", margin, first ? glyphs.side_tick : glyphs.side,
                               bars(peak, top, row, glyphs)));
  }
  page.unwrapped(fmt::format("{:>{}} {}", 0, margin, time_axis(result, end, glyphs)));
  page.unwrapped(fmt::format("{0:{1}}  {2:<{5}}{3:^{5}}{4:>{5}}", "", margin, format_seconds(0),
                             format_seconds(end / 2), format_seconds(end), columns / 3));
}

}  // namespace mirrorlab::report
