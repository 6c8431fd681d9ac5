#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/histogram.hpp"
#include "base/interval_set.hpp"
#include "base/random.hpp"

namespace mirrorlab {
namespace {

TEST(IntervalSet, MergesWhatTouches) {
  IntervalSet set;
  for (const auto interval : {Interval{10, 20}, {30, 40}, {0, 5}, {20, 30}, {7, 7}}) set.add(interval);
  EXPECT_EQ(set.parts(), (std::vector<Interval>{{0, 5}, {10, 40}}));
  std::vector<Interval> missing;
  set.for_each_missing({-2, 45}, [&](Interval part) { missing.push_back(part); });
  EXPECT_EQ(missing, (std::vector<Interval>{{-2, 0}, {5, 10}, {40, 45}}));
}

TEST(IntervalSet, AgreesWithASetOfIntegers) {
  for (std::uint64_t seed = 1; seed <= 50; ++seed) {
    Random random(seed, "intervals");
    IntervalSet set;
    std::set<std::int64_t> plain;
    for (int step = 0; step < 60; ++step) {
      const int first = random.below(300) - 50;
      const Interval interval{first, first + random.below(12)};
      std::int64_t missing = 0;
      set.for_each_missing(interval, [&](Interval part) { missing += part.size(); });
      ASSERT_EQ(set.overlap(interval), interval.size() - missing) << seed;
      for (auto value = interval.first; value < interval.end; ++value) missing -= plain.insert(value).second ? 1 : 0;
      set.add(interval);
      ASSERT_EQ(missing, 0) << seed;
      ASSERT_EQ(set.size(), std::ssize(plain)) << seed;
    }
  }
}

TEST(Histogram, IsEmptyUntilSomethingHasWeight) {
  Histogram histogram;
  histogram.add(1s, 0);
  histogram.merge({});
  EXPECT_EQ(histogram.quantile(0.5), std::nullopt);
  EXPECT_EQ(histogram.max(), std::nullopt);
}

TEST(Histogram, NeverAnswersOutsideItsExtremes) {
  for (const Duration value : {0ns, 1ns, 129ns, 70'000'001ns, Duration{7 * 24h}}) {
    Histogram histogram;
    histogram.add(value, 1000);
    for (const double share : {0.0, 0.5, 0.99, 1.0}) EXPECT_EQ(histogram.quantile(share), value);
  }
}

TEST(Histogram, CountsNegativeDurationsAsZero) {
  Histogram histogram;
  histogram.add_evenly(-3s, 1s, 5);
  EXPECT_EQ(histogram.quantile(0.8), 0s);
  EXPECT_EQ(histogram.max(), 1s);
}

TEST(Histogram, TakesAHugeRunAtOnce) {
  Histogram histogram;
  histogram.add_evenly(100s, 0s, 1'000'000'000'000);
  EXPECT_NEAR(to_seconds(histogram.quantile(0.5).value()), 50, 0.4);
}

TEST(Histogram, AgreesWithSortedValues) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Random random(seed, "histogram");
    Histogram merged;
    std::vector<double> values;
    for (int run = 0; run < 8; ++run) {
      const auto first = from_seconds(std::pow(10, random.between(-5.0, 3.0)));
      const auto last = scaled(first, std::pow(10, random.between(-2.0, 2.0)));
      const int count = 1 + random.below(random.below(2) == 0 ? 4 : 400);
      for (int index = 0; index < count; ++index) {
        values.push_back(to_seconds(first) + to_seconds(last - first) * ratio(index, std::max(1, count - 1)));
      }
      Histogram one;
      one.add_evenly(first, last, count);
      merged.merge(one);
    }
    std::sort(values.begin(), values.end());
    ASSERT_EQ(merged.count(), std::ssize(values));
    EXPECT_NEAR(to_seconds(merged.max().value()), values.back(), 1e-9);
    for (const double share : {0.01, 0.25, 0.5, 0.9, 0.99}) {
      const double exact = values[static_cast<std::size_t>(std::ceil(share * static_cast<double>(values.size()))) - 1];
      EXPECT_NEAR(to_seconds(merged.quantile(share).value()), exact, 0.008 * exact) << seed;
    }
  }
}

}  // namespace
}  // namespace mirrorlab
