#include "testbed/audit/write_audit.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"

namespace mirrorlab::audit {
namespace {

constexpr Schedule long_schedule{0s, 1000s};
const auto nothing_owed = [](const WriteAudit::VisitVersions& /*visit*/) {};

TEST(WriteAudit, AgreesWithACountOfSingleWrites) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed, "writes");
    const KeyStream stream{.keys = 1 + random.below(12), .record_size = 10};
    WriteAudit audit({stream}, 1, 2, long_schedule);
    std::vector<Instant> written;
    std::vector<std::vector<Count>> newest(2, std::vector<Count>(stream.keys, -1));  // By destination and key.
    Count duplicated = 0;
    Count reordered = 0;
    Instant now;
    for (int step = 0; step < 30; ++step) {
      now += 1s;
      const int count = 1 + random.below(20);
      audit.written(now, 0, count, now, now);
      written.insert(written.end(), count, now);
      const int destination = random.below(2);
      const Count end = 1 + random.below(static_cast<int>(written.size()));
      const Interval writes{std::max<Count>(0, end - 1 - random.below(static_cast<int>(stream.keys))), end};
      stream.for_each_version(writes, [&](Interval keys, Count version) {
        audit.stored(now, destination, {0, keys, version});
      });
      for (Count write = writes.first; write < writes.end; ++write) {
        Count& has = newest[destination][write % stream.keys];
        duplicated += has == write ? 1 : 0;
        reordered += has > write ? 1 : 0;
        has = std::max(has, write);
      }
      Count waiting = 0;
      Duration rpo{};
      for (Count write = 0; write < std::ssize(written); ++write) {
        if (std::min(newest[0][write % stream.keys], newest[1][write % stream.keys]) >= write) continue;
        ++waiting;
        rpo = std::max(rpo, now - written[write]);
      }
      const Reading reading = audit.sample(now);
      ASSERT_EQ(reading.lag, waiting) << seed;
      ASSERT_EQ(reading.delivered, std::ssize(written) - waiting) << seed;
      ASSERT_DOUBLE_EQ(reading.rpo, to_seconds(rpo)) << seed;
    }
    const Tally total = audit.conclude(now, nothing_owed, {}).total;
    EXPECT_EQ(total.duplicated, duplicated) << seed;
    EXPECT_EQ(total.reordered, reordered) << seed;
  }
}

TEST(WriteAudit, AnAbandonedWriteAgesUntilALaterOneArrives) {
  WriteAudit audit({KeyStream{.record_size = 10}}, 1, 1, long_schedule);
  audit.written(Instant{1s}, 0, 30, Instant{1s}, Instant{1s});
  audit.abandoned(Instant{1s}, 0, {0, 10});
  EXPECT_EQ(audit.sample(Instant{5s}).lag, 30);
  audit.stored(Instant{6s}, 0, {0, {10, 15}, 1});
  EXPECT_EQ(audit.sample(Instant{6s}).lag, 15);
  const Tally total = audit.conclude(Instant{6s}, [](const auto& visit) { visit({0, {12, 25}, 1}); }, {}).total;
  EXPECT_EQ(total.delivered, 5);
  EXPECT_EQ(total.pending, 10);
  EXPECT_EQ(total.lost, 15);
  EXPECT_EQ(total.latency_max, 5);
}

}  // namespace
}  // namespace mirrorlab::audit
