#pragma once

#include <optional>
#include <vector>

#include "base/units.hpp"

namespace mirrorlab {

// Durations in logarithmic buckets. A quantile is within 0.8% of the true one, and never outside the extremes, which
// are exact. Negative durations count as zero.
class Histogram {
 public:
  void add(Duration value, Count weight = 1) { add_evenly(value, value, weight); }
  // `count` values in equal steps, both ends included. Costs by the buckets touched, however many values there are.
  void add_evenly(Duration first, Duration last, Count count);
  void merge(const Histogram& other);

  [[nodiscard]] Count count() const { return count_; }
  [[nodiscard]] std::optional<Duration> max() const;
  // The least value that this share of all values do not exceed.
  [[nodiscard]] std::optional<Duration> quantile(double share) const;

 private:
  void cover(Duration low, Duration high);
  Count& weight_at(int bucket) { return weights_[static_cast<std::size_t>(bucket - first_bucket_)]; }

  std::vector<Count> weights_;  // Only from the lowest bucket in use to the highest.
  int first_bucket_ = 0;
  Count count_ = 0;
  Duration min_ = Duration::max();
  Duration max_ = Duration::min();
};

}  // namespace mirrorlab
