#pragma once

#include <optional>
#include <vector>

#include "settings/spark/config.hpp"

// How many records Spark lets into a batch.
namespace mirrorlab::spark {

using settings::spark::Config;

// Spark's PIDRateEstimator, which hears of each completed batch of one input stream. Like it, this counts whole ms.
class RateEstimator {
 public:
  RateEstimator(const settings::spark::Gains& gains, Duration batch_interval)
      : gains_(gains), batch_interval_(batch_interval) {}

  // The new limit in records a second, if this batch gives one.
  std::optional<Count> update(Instant ended, Count records, Duration processing_time, Duration scheduling_delay);

 private:
  settings::spark::Gains gains_;
  Duration batch_interval_;
  std::int64_t last_millis_ = -1;
  std::optional<double> last_rate_;
  double last_error_ = 0;
};

// What a direct stream's batch takes of each partition's lag. `rate` is back-pressure's limit for all of them, or 0.
std::vector<Count> batch_sizes(const std::vector<Count>& lags, Count rate, const Config& config,
                               Duration batch_interval);

}  // namespace mirrorlab::spark
