#include "testbed/report/svg_chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "testbed/report/markup.hpp"
#include "testbed/report/style.hpp"

namespace mirrorlab::report {
namespace {

constexpr double width = 560;
constexpr double height = 230;
constexpr double left = 78;
constexpr double right = width - 24;
constexpr double top = 20;
constexpr double bottom = height - 40;
constexpr int wanted_ticks = 5;
constexpr double letter_width = 6.2;

// Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"};

bool is_whole(double value) { return value == std::floor(value); }

// 1, 2 or 5 times a power of ten, of the unit that the labels will be in.
double round_step(double rough, MetricUnit unit) {
  double base = 1;
  for (const double larger : {60.0, 3600.0, 86400.0}) {
    if (unit == MetricUnit::seconds && rough > larger / 2) base = larger;
  }
  if (base > 1 && rough <= base) return base;
  const double power = std::pow(10, std::floor(std::log10(rough / base)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power * base >= rough) return factor * power * base;
  }
  return 10 * power * base;
}

class Axis {
 public:
  Axis(MetricUnit unit, double first_pixel, double last_pixel)
      : unit_(unit), first_pixel_(first_pixel), last_pixel_(last_pixel) {}

  void include(double value) {
    if (!std::isfinite(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
    whole_ = whole_ && is_whole(value);
  }

  void pad(double margin) {
    low_ -= margin;
    high_ += margin;
  }

  void settle(bool end_on_tick) {
    if (high_ <= low_) high_ = low_ + 1;
    step_ = round_step((high_ - low_) / wanted_ticks, unit_);
    if (whole_ && unit_ == MetricUnit::count) step_ = std::max(step_, 1.0);
    if (end_on_tick) high_ = step_ * std::ceil(high_ / step_ - 1e-9);
  }

  [[nodiscard]] double pixel(double value) const {
    return first_pixel_ + (std::clamp(value, low_, high_) - low_) / (high_ - low_) * (last_pixel_ - first_pixel_);
  }

  [[nodiscard]] std::vector<double> ticks() const {
    std::vector<double> values;
    for (auto tick = std::lround(std::ceil(low_ / step_)); tick * step_ <= high_ + step_ * 1e-9; ++tick) {
      values.push_back(tick * step_);
    }
    return values;
  }

  [[nodiscard]] std::string label(double value) const { return value == 0 ? "0" : format_in(unit_, value); }

 private:
  MetricUnit unit_;
  double first_pixel_;
  double last_pixel_;
  double low_ = 0;
  double high_ = 0;
  double step_ = 1;
  bool whole_ = true;
};

class Drawing {
 public:
  explicit Drawing(const Chart& chart) : x_(chart.x_unit, left, right), y_(chart.y_unit, bottom, top) {
    for (const Trace& trace : chart.traces) {
      for (const double value : trace.x) x_.include(value);
      for (const double value : trace.y) y_.include(value);
    }
    for (const Mark& mark : chart.marks) x_.include(mark.from);
    if (std::ranges::count(chart.traces, Trace::Shape::bars, &Trace::shape) > 0) x_.pad(0.5);
    x_.settle(false);
    y_.settle(true);
    draw_axes(chart.x_label);
    for (const Mark& mark : chart.marks) draw(mark);
    for (std::size_t index = 0; index < chart.traces.size(); ++index) draw(chart.traces[index], colour(index));
  }

  static const char* colour(std::size_t trace) { return colours.at(trace % colours.size()); }
  [[nodiscard]] const std::string& svg() const { return svg_; }

 private:
  void write(double x, double y, std::string_view anchor, std::string_view text, std::string_view kind = "tick") {
    svg_ += fmt::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", kind, x, y, anchor,
                        escaped(text));
  }

  void draw_axes(std::string_view x_label) {
    for (const double tick : y_.ticks()) {
      svg_ += fmt::format(R"(<path class="grid" d="M{} {:.1f}H{}"/>)", left, y_.pixel(tick), right);
      write(left - 6, y_.pixel(tick) + 4, "end", y_.label(tick));
    }
    for (const double tick : x_.ticks()) {
      svg_ += fmt::format(R"(<path class="grid" d="M{:.1f} {}v5"/>)", x_.pixel(tick), bottom);
      write(x_.pixel(tick), bottom + 18, "middle", x_.label(tick));
    }
    write((left + right) / 2, height - 4, "middle", x_label);
  }

  void draw(const Mark& mark) {
    const double from = x_.pixel(mark.from);
    svg_ += fmt::format(R"(<g class="mark"><title>{}</title><rect x="{:.1f}" y="{}" width="{:.1f}" height="{}"/>)"
                        R"(<path d="M{:.1f} {}V{}"/></g>)",
                        escaped(mark.label), from, top, x_.pixel(mark.to.value_or(mark.from)) - from, bottom - top,
                        from, top, bottom);
    // A label that would run into the one before is left to the tooltip.
    const double length = letter_width * width_of(printable(mark.label, {.unicode = true}));
    const double start = std::max(0.0, std::min(from, width - length));
    if (start < labels_end_) return;
    write(start, top - 6, "start", mark.label, "label");
    labels_end_ = start + length + letter_width;
  }

  [[nodiscard]] std::string path_of(const Trace& trace) const {
    using Shape = Trace::Shape;
    const double bar = std::min(0.8 * (x_.pixel(0.5) - x_.pixel(-0.5)), 48.0);
    std::string path;
    bool joined = false;
    for (std::size_t index = 0; index < std::min(trace.x.size(), trace.y.size()); ++index) {
      const bool known = std::isfinite(trace.x[index]) && std::isfinite(trace.y[index]);
      const double x = x_.pixel(trace.x[index]);
      const double y = y_.pixel(trace.y[index]);
      if (known && trace.shape == Shape::bars) {
        path += fmt::format("M{:.2f} {:.1f}V{:.1f}h{:.2f}V{:.1f}z", x - bar / 2, y_.pixel(0), y, bar, y_.pixel(0));
      } else if (known && (!joined || trace.shape == Shape::dots)) {
        path += fmt::format("M{:.1f} {:.1f}h0", x, y);
      } else if (known) {
        path += trace.shape == Shape::steps ? fmt::format("H{:.1f}V{:.1f}", x, y) : fmt::format("L{:.1f} {:.1f}", x, y);
      }
      joined = known;
    }
    return path;
  }

  void draw(const Trace& trace, const char* colour) {
    constexpr std::array kinds{"line", "dashed", "line", "bars", "dots"};
    svg_ += fmt::format(R"(<path class="trace {}" color="{}" d="{}"/>)",
                        kinds.at(static_cast<std::size_t>(trace.shape)), colour, path_of(trace));
  }

  Axis x_;
  Axis y_;
  double labels_end_ = 0;
  std::string svg_;
};

std::string legend_of(const Chart& chart) {
  std::string legend;
  for (std::size_t index = 0; index < chart.traces.size(); ++index) {
    const Trace& trace = chart.traces[index];
    if (trace.name.empty()) continue;
    legend += fmt::format(R"( <span class="key"><i style="border-color:{};border-top-style:{}"></i>{}</span>)",
                          Drawing::colour(index), trace.shape == Trace::Shape::dashed ? "dashed" : "solid",
                          escaped(trace.name));
  }
  return legend;
}

}  // namespace

std::string figure_of(const Chart& chart) {
  return fmt::format(R"(<figure><figcaption><b>{0}</b>{1}</figcaption>)"
                     R"(<svg viewBox="0 0 {2} {3}" role="img" aria-label="{0}">{4}</svg></figure>)",
                     escaped(chart.title), legend_of(chart), width, height, Drawing(chart).svg());
}

}  // namespace mirrorlab::report
