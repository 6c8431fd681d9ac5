#include "models/spark/rates.hpp"

#include <algorithm>
#include <numeric>

namespace mirrorlab::spark {
namespace {

constexpr double highest_rate = 1e15;

}  // namespace

std::optional<Count> RateEstimator::update(Instant ended, Count records, Duration processing_time,
                                           Duration scheduling_delay) {
  const std::int64_t millis = ended.time_since_epoch() / 1ms;
  if (millis <= last_millis_ || records <= 0 || processing_time < 1ms) return std::nullopt;
  const double seconds_since = ratio(millis - last_millis_, 1000);
  const double speed = ratio(records, processing_time / 1ms) * 1000;
  last_millis_ = millis;
  if (!last_rate_) {
    last_rate_ = speed;
    return std::nullopt;
  }
  const double error = *last_rate_ - speed;
  const double backlog = ratio(scheduling_delay / 1ms, batch_interval_ / 1ms) * speed;
  const double slope = (error - last_error_) / seconds_since;
  const double rate = *last_rate_ - gains_.proportional * error - gains_.integral * backlog - gains_.derived * slope;
  // Gains that make it swing ever wider must not overflow.
  const double bounded = std::min(std::max(gains_.min_rate, rate), highest_rate);
  last_rate_ = bounded;
  last_error_ = error;
  return static_cast<Count>(bounded);
}

std::vector<Count> batch_sizes(const std::vector<Count>& lags, Count rate, const Config& config,
                               Duration batch_interval) {
  const Count total = std::reduce(lags.begin(), lags.end());
  const auto cap = static_cast<double>(config.max_rate_per_partition);
  if (total == 0 || (rate == 0 && cap == 0)) return lags;
  std::vector<Count> sizes;
  sizes.reserve(lags.size());
  for (const Count lag : lags) {
    const double share = ratio(lag, total) * static_cast<double>(rate);
    const double limit = rate == 0 ? cap : cap > 0 ? std::min(share, cap) : share;
    const auto allowed = static_cast<Count>(std::min(limit * to_seconds(batch_interval), static_cast<double>(lag)));
    sizes.push_back(std::min(lag, std::max(allowed, config.min_records_per_partition)));
  }
  return sizes;
}

}  // namespace mirrorlab::spark
