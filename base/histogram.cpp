#include "base/histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace mirrorlab {
namespace {

// Each doubling has 64 buckets, so the middle of one is within 1/128 of all that it holds.
constexpr int precision_bits = 6;
constexpr int buckets_per_doubling = 1 << precision_bits;

int bucket_of(Duration value) {
  const auto ticks = static_cast<std::uint64_t>(std::max(value, Duration{}).count());
  const int shift = std::max(0, static_cast<int>(std::bit_width(ticks)) - precision_bits - 1);
  return shift * buckets_per_doubling + static_cast<int>(ticks >> shift);
}

Duration start_of(int bucket) {
  const int shift = std::max(0, bucket / buckets_per_doubling - 1);
  return Duration{static_cast<std::int64_t>(bucket - shift * buckets_per_doubling) << shift};
}

}  // namespace

void Histogram::add_evenly(Duration first, Duration last, Count count) {
  if (count <= 0) return;
  if (count == 1) last = first;
  const auto low = std::min(first, last);
  const auto high = std::max(first, last);
  cover(low, high);
  count_ += count;

  const int bottom = bucket_of(low);
  const int top = bucket_of(high);
  Count placed = 0;
  if (bottom < top && count <= top - bottom) {
    const double step = ratio((high - low).count(), count - 1);
    for (; placed < count - 1; ++placed) {
      ++weight_at(bucket_of(low + Duration{static_cast<Duration::rep>(step * static_cast<double>(placed))}));
    }
  } else if (bottom < top) {
    const double per_tick = ratio(count - 1, (high - low).count());
    for (int bucket = bottom; bucket < top; ++bucket) {
      const auto reach = start_of(bucket + 1) - 1ns - low;
      const Count through = std::min(count - 1, 1 + static_cast<Count>(static_cast<double>(reach.count()) * per_tick));
      weight_at(bucket) += through - placed;
      placed = through;
    }
  }
  weight_at(top) += count - placed;
}

void Histogram::merge(const Histogram& other) {
  if (other.count_ == 0) return;
  cover(other.min_, other.max_);
  count_ += other.count_;
  int bucket = other.first_bucket_;
  for (const Count weight : other.weights_) weight_at(bucket++) += weight;
}

std::optional<Duration> Histogram::max() const {
  if (count_ == 0) return std::nullopt;
  return max_;
}

std::optional<Duration> Histogram::quantile(double share) const {
  if (count_ == 0) return std::nullopt;
  auto wanted = std::max<Count>(1, static_cast<Count>(std::ceil(share * static_cast<double>(count_))));
  if (wanted >= count_) return max_;
  int bucket = first_bucket_;
  for (const Count weight : weights_) {
    wanted -= weight;
    if (wanted <= 0) break;
    ++bucket;
  }
  return std::clamp(start_of(bucket) + (start_of(bucket + 1) - start_of(bucket)) / 2, min_, max_);
}

void Histogram::cover(Duration low, Duration high) {
  if (low >= min_ && high <= max_) return;
  min_ = std::min(min_, std::max(low, Duration{}));
  max_ = std::max({max_, high, Duration{}});
  const int first = bucket_of(min_);
  if (!weights_.empty()) weights_.insert(weights_.begin(), static_cast<std::size_t>(first_bucket_ - first), 0);
  first_bucket_ = first;
  const int buckets = bucket_of(max_) - first + 1;
  weights_.resize(static_cast<std::size_t>(buckets));
}

}  // namespace mirrorlab
