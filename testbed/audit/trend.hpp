#pragma once

#include <array>
#include <optional>

#include "base/units.hpp"

namespace mirrorlab::audit {

// The last quarter of the load, over which trends are judged.
struct Window {
  explicit Window(Duration duration);

  [[nodiscard]] bool holds(Instant time) const { return start <= time && time <= end; }
  [[nodiscard]] Duration length() const { return end - start; }

  Instant start;
  Instant end;
  Instant watch_from;  // Earlier than the start in a short run, so that a whole tooth of a sawtooth is seen.
};

// A least-squares line through samples.
class LineFit {
 public:
  void add(double time, double value);
  [[nodiscard]] double slope() const { return time_spread_ > 0 ? joint_spread_ / time_spread_ : 0; }
  [[nodiscard]] double latest() const { return latest_; }

 private:
  double count_ = 0;
  double mean_time_ = 0;
  double mean_value_ = 0;
  double time_spread_ = 0;
  double joint_spread_ = 0;
  double latest_ = 0;
};

// Whether some lanes' lag grows. Batching makes lag a sawtooth, and a line through a few teeth has a slope by chance.
class LagTrend {
 public:
  // Growth below this share of arrivals is keeping up.
  static constexpr double tolerated_share = 0.01;

  explicit LagTrend(const Window& window) : window_(window), fell_at_(window.watch_from) {}

  void arrived(Instant now, Count records);
  void moved(Instant now, Count from, Count to);
  void sample(Instant now, Count lag);

  // All in records a second.
  [[nodiscard]] double slope() const { return fit_.slope(); }
  [[nodiscard]] double arrivals() const;
  // The growth that the sawtooth does not account for.
  [[nodiscard]] double lasting_growth() const;

  // `of_parts` is the sum of the lanes' own lasting growth, which the teeth of other lanes can hide.
  [[nodiscard]] bool steady(double of_parts = 0) const;

  // Whether the slope is too steep where a fault ended so late that its bump could pass for a tooth.
  [[nodiscard]] bool grew_after(Instant fault_ended) const;

 private:
  [[nodiscard]] bool stays_behind() const;

  Window window_;
  LineFit fit_;
  std::optional<Count> lowest_;
  Count arrived_ = 0;
  Count largest_arrival_ = 0;
  Count peak_ = 0;
  Count tooth_ = 0;  // The deepest fall from a peak.
  Instant fell_at_;
  Duration longest_rise_{};
  std::array<std::optional<Count>, 2> troughs_;  // The lowest lag that a fall reached, in each half of the window.
};

}  // namespace mirrorlab::audit
