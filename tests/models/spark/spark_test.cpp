#include <gmock/gmock.h>

#include <algorithm>

#include "models/spark/block_store.hpp"
#include "models/spark/rates.hpp"

namespace mirrorlab::spark {
namespace {

using testing::ElementsAre;
using Place = BlockStore::Place;

constexpr settings::spark::Gains default_gains{1.0, 0.2, 0.0, 100};

TEST(BatchSizes, ShareTheRateByLagAndThenCapEachPartition) {
  EXPECT_THAT(batch_sizes({3000, 1000}, 1000, {}, 2s), ElementsAre(1500, 500));
  EXPECT_THAT(batch_sizes({3000, 1000}, 1000, {.max_rate_per_partition = 600}, 2s), ElementsAre(1200, 500));
  EXPECT_THAT(batch_sizes({3000, 1000}, 0, {.max_rate_per_partition = 600}, 2s), ElementsAre(1200, 1000));
  EXPECT_THAT(batch_sizes({3000, 1000}, 0, {}, 2s), ElementsAre(3000, 1000));
  EXPECT_THAT(batch_sizes({0, 0}, 1000, {}, 2s), ElementsAre(0, 0));
}

TEST(BatchSizes, TakeTheLeastRateByTheBatch) {
  EXPECT_THAT(batch_sizes({1'000'000, 90}, 100, {.min_records_per_partition = 7}, 10s), ElementsAre(999, 7));
}

TEST(RateEstimator, SkipsItsFirstBatchAndEmptyOnesAndHasAFloor) {
  RateEstimator estimator(default_gains, 1s);
  EXPECT_EQ(estimator.update(Instant{1s}, 5000, 1000ms, 0ms), std::nullopt);
  EXPECT_EQ(estimator.update(Instant{2s}, 5000, 1250ms, 500ms), 3600);
  EXPECT_EQ(estimator.update(Instant{3s}, 0, 10ms, 0ms), std::nullopt);
  EXPECT_EQ(estimator.update(Instant{4s}, 4000, 1000ms, 6000ms), 100);
  EXPECT_EQ(estimator.update(Instant{4s}, 4000, 1000ms, 0ms), std::nullopt);
}

TEST(RateEstimator, UsesTheSlopeOfItsError) {
  RateEstimator estimator({0.5, 0, 1, 100}, 1s);
  estimator.update(Instant{1s}, 5000, 1s, 0s);
  // The error is 1,000 after 2 s: 5,000 - 0.5 x 1,000 - 1,000 / 2.
  EXPECT_EQ(estimator.update(Instant{3s}, 4000, 1s, 0s), 4000);
}

TEST(RateEstimator, SettlesOnTheCapacityUnderAnEndlessBacklog) {
  struct Run {
    Instant ends;
    Count records;
    Duration waited;
  };
  constexpr Duration a_record = 100us;
  RateEstimator estimator(default_gains, 1s);
  Count rate = 12'000;
  std::vector<Run> runs;
  std::size_t reported = 0;
  for (Instant tick{1s}; runs.size() < 20; tick += 1s) {
    for (; reported < runs.size() && runs[reported].ends < tick; ++reported) {
      const Run& run = runs[reported];
      rate = estimator.update(run.ends, run.records, run.records * a_record, run.waited).value_or(rate);
    }
    const Count records = batch_sizes({1'000'000'000}, rate, {}, 1s).front();
    const Instant starts = runs.empty() ? tick : std::max(tick, runs.back().ends);
    runs.push_back({starts + records * a_record, records, starts - tick});
  }
  const std::vector<Count> first{12'000, 12'000, 12'000, 9600, 9200, 8800, 8880, 9040};
  for (std::size_t batch = 0; batch < first.size(); ++batch) EXPECT_NEAR(runs[batch].records, first[batch], 1) << batch;
  EXPECT_EQ(std::ranges::max_element(runs, {}, &Run::waited) - runs.begin(), 3);
  EXPECT_EQ(runs[3].waited, 600ms);
  // Spark counts whole milliseconds, which here is ten records.
  for (std::size_t batch = 12; batch < runs.size(); ++batch) EXPECT_NEAR(runs[batch].records, 10'000, 10) << batch;
}

TEST(BlockStore, SendsTheReceivedBlockUsedLongestAgoToDisk) {
  BlockStore store(100);
  EXPECT_EQ(store.put({1, 40}), 0);
  EXPECT_EQ(store.put({2, 50}), 0);
  store.touch(1);
  EXPECT_EQ(store.put({3, 30}), 50);
  EXPECT_EQ(store.put({4, 101}), 101);
  EXPECT_THAT((std::vector{store.find(1), store.find(2), store.find(3), store.find(4)}),
              ElementsAre(Place::memory, Place::disk, Place::memory, Place::disk));
  store.remove(2);
  store.remove(3);
  EXPECT_EQ(store.used(), 40);
}

TEST(BlockStore, DropsCachedPartitionsButNeverForTheirOwnRdd) {
  BlockStore store(100);
  store.put({.id = 1, .size = 60, .rdd = 7});
  store.put({.id = 2, .size = 60, .rdd = 7});
  EXPECT_EQ(store.find(1), Place::memory);
  EXPECT_EQ(store.find(2), Place::nowhere);
  EXPECT_EQ(store.put({.id = 3, .size = 60, .rdd = 8}), 0);
  EXPECT_EQ(store.find(1), Place::nowhere);
  EXPECT_EQ(store.find(3), Place::memory);
}

}  // namespace
}  // namespace mirrorlab::spark
