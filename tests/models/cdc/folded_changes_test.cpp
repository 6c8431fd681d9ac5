#include "models/cdc/folded_changes.hpp"

#include <gtest/gtest.h>

#include <array>

#include "base/random.hpp"

namespace mirrorlab::cdc {
namespace {

constexpr int partitions = 6;

// Keeps the true place in the queue of every record, to compare with where it comes out.
class Folding : public testing::Test {
 protected:
  void add(PartitionKey partition, Count count, Bytes size = 100) {
    if (count == 0) return;
    auto& own = places.at(partition);
    folded.append({{partition, std::ssize(own), count}, size});
    for (Count record = 0; record < count; ++record) own.push_back(added++);
  }

  void take_round() {
    folded.take_round([this](const kafka::Records& records) {
      Count& next = taken_of.at(records.origin.stream);
      ASSERT_EQ(records.origin.first, next);
      for (; next < records.origin.end(); ++next)
        furthest_moved = std::max(furthest_moved, std::abs(places.at(records.origin.stream).at(next) - taken++));
      bytes_taken += records.payload();
    });
  }

  void take_all() {
    while (folded.count() > 0) take_round();
    EXPECT_EQ(taken, added);
  }

  FoldedChanges folded;
  std::array<std::vector<Count>, partitions> places;
  std::array<Count, partitions> taken_of{};
  Count added = 0;
  Count taken = 0;
  Count furthest_moved = 0;
  Bytes bytes_taken = 0;
};

TEST_F(Folding, KeepsAShortQueueExactly) {
  Random random(1, "changes");
  for (int tick = 0; tick < 1000; ++tick) {
    for (int partition = 0; partition < partitions; ++partition) add(partition, random.below(4));
    while (folded.count() > 50) take_round();
  }
  take_all();
  EXPECT_EQ(furthest_moved, 0);
}

TEST_F(Folding, InterleavesSteadyLoadsAsTheyCameInLogarithmicMemory) {
  for (int tick = 0; tick < 20'000; ++tick) {
    for (int partition = 0; partition < partitions; ++partition) add(partition, 1 + partition % 2);
  }
  EXPECT_LT(folded.blocks(), 300U);
  take_all();
  EXPECT_LE(furthest_moved, 9);  // One tick's records.
}

TEST_F(Folding, MovesNoRecordByMoreThanABlockWhenTheLoadShifts) {
  for (int tick = 0; tick < 20'000; ++tick) {
    add(0, 1);
    add(1 + tick / 777 % (partitions - 1), 2);
  }
  take_all();
  EXPECT_GT(furthest_moved, 0);
  EXPECT_LE(furthest_moved, added / FoldedChanges::fewest_blocks);
}

TEST_F(Folding, KeepsSizesAndListsWhatIsLeft) {
  for (int tick = 0; tick < 2000; ++tick) {
    add(0, 1, tick == 1500 ? 1'000'100 : 100);
    add(1, 1);
  }
  for (int round = 0; round < 1111; ++round) take_round();
  Bytes left = 0;
  folded.for_each([&](const kafka::Records& records) { left += records.payload(); });
  EXPECT_EQ(bytes_taken + left, 100 * added + 1'000'000);
  take_all();
  EXPECT_EQ(bytes_taken, 100 * added + 1'000'000);
}

}  // namespace
}  // namespace mirrorlab::cdc
