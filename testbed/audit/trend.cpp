#include "testbed/audit/trend.hpp"

#include <algorithm>

namespace mirrorlab::audit {
namespace {

constexpr Duration shortest_watch = 10s;
// A line fitted to values within a band can climb by up to this many times its height.
constexpr double steepest_fit = 1.5;
// A record or two on their way are no trend, even where none has come before.
constexpr Count smallest_tooth = 2;
constexpr Duration longest_transit = 2s;
constexpr double plain_deficit = 0.05;

}  // namespace

Window::Window(Duration duration)
    : start(duration - duration / 4), end(duration), watch_from(std::min(start, end - shortest_watch)) {}

// Welford's update, which gives a constant exactly no slope.
void LineFit::add(double time, double value) {
  ++count_;
  const double time_step = time - mean_time_;
  mean_time_ += time_step / count_;
  mean_value_ += (value - mean_value_) / count_;
  time_spread_ += time_step * (time - mean_time_);
  joint_spread_ += time_step * (value - mean_value_);
  latest_ = value;
}

void LagTrend::arrived(Instant now, Count records) {
  if (now <= window_.start || now > window_.end) return;
  arrived_ += records;
  largest_arrival_ = std::max(largest_arrival_, records);
}

void LagTrend::moved(Instant now, Count from, Count to) {
  if (to >= from || now < window_.watch_from || now > window_.end) return;
  peak_ = std::max(peak_, from);
  tooth_ = std::max(tooth_, peak_ - to);
  if (now >= window_.start) {
    longest_rise_ = std::max(longest_rise_, now - std::max(fell_at_, Instant{}));
    auto& trough = now < window_.start + window_.length() / 2 ? troughs_[0] : troughs_[1];
    trough = std::min(trough.value_or(to), to);
  }
  fell_at_ = now;
}

void LagTrend::sample(Instant now, Count lag) {
  fit_.add(to_seconds(now), static_cast<double>(lag));
  lowest_ = std::min(lowest_.value_or(lag), lag);
}

bool LagTrend::stays_behind() const {
  const Count lowest = lowest_.value_or(0);
  return lowest > std::max(tooth_, smallest_tooth) &&
         static_cast<double>(lowest) > arrivals() * to_seconds(longest_transit);
}

double LagTrend::arrivals() const {
  return arrived_ > 0 ? static_cast<double>(arrived_) / to_seconds(window_.length()) : 0;
}

double LagTrend::lasting_growth() const {
  const double length = to_seconds(window_.length());
  if (slope() * length > steepest_fit * static_cast<double>(std::max(tooth_, smallest_tooth))) return slope();
  // Teeth excuse a slope only where they bring the lag down to about what is on its way.
  if (stays_behind() && slope() >= plain_deficit * arrivals()) return slope();
  // A small deficit hides among large teeth, but it lifts their troughs. That shows if each half has whole teeth.
  if (!troughs_[0] || !troughs_[1] || longest_rise_ > window_.length() / 4) return 0;
  const Count lift = *troughs_[1] - *troughs_[0];
  return lift > largest_arrival_ ? static_cast<double>(lift) / (length / 2) : 0;
}

bool LagTrend::grew_after(Instant fault_ended) const {
  const double length = to_seconds(window_.length());
  const auto least = steepest_fit * static_cast<double>(std::max(largest_arrival_, smallest_tooth));
  return fault_ended + shortest_watch >= window_.start && slope() >= tolerated_share * arrivals() &&
         slope() * length > least;
}

bool LagTrend::steady(double of_parts) const {
  const double growth = std::min(slope(), std::max(lasting_growth(), of_parts));
  return growth <= 0 || growth < tolerated_share * arrivals();
}

}  // namespace mirrorlab::audit
