#include "models/kafka/log.hpp"

#include <gtest/gtest.h>

#include "experiment/scenario.hpp"
#include "models/kafka/world.hpp"

namespace mirrorlab::kafka {
namespace {

class Logs : public testing::Test {
 protected:
  Logs() {
    config.segment_bytes = 1 * GiB;
    config.segment_age = forever;
    log = Log(config).fork(0, 0);
  }

  // 100 B a record, in batches of 10.
  static void write(Log& into, Count count, Instant at = {}) {
    into.append({{{0, into.end(), count}, 90, 1, at, at}, 100 * count, 10, false, false, at, at});
  }
  void produce(const Sequence& sequence) { log->append({{{{{0, log->end(), 10}, 90}}}, 10, 1000}, sequence, {}); }

  settings::TopicConfig config{};
  std::shared_ptr<Log> log;
};

TEST_F(Logs, ReadWholeBatchesWithinTheLimit) {
  write(*log, 50);
  write(*log, 50);
  EXPECT_EQ(log->read(0, 100, 10'000, false).end, 100);
  EXPECT_EQ(log->read(0, 100, 7'999, false).end, 70);
  EXPECT_EQ(log->read(40, 100, 2'000, false).size, 2'000);
  EXPECT_EQ(log->read(0, 30, 10'000, false).end, 30);
  EXPECT_EQ(log->read(100, 100, 10'000, true).size, 0);
}

TEST_F(Logs, GiveAnOversizedBatchOnlyIfItComesFirst) {
  write(*log, 50);
  EXPECT_EQ(log->read(10, 50, 999, false).end, 10);
  EXPECT_EQ(log->read(10, 50, 0, true).end, 20);
}

TEST_F(Logs, NeverCutABatchOfSeveralOrigins) {
  const Batch mixed{{{{{1, 0, 5}, 90}}, {{{2, 0, 5}, 90}}}, 10, 1000};
  log->append(mixed, {}, {});
  log->append(mixed, {}, {});
  EXPECT_EQ(log->read(0, 20, 1'600, false).end, 10);
  EXPECT_EQ(log->read(0, 20, 1, true).end, 10);
  EXPECT_EQ(log->bytes_between(0, 20), 2000);
}

TEST_F(Logs, TellWhereTwoLeadersHistoriesPart) {
  write(*log, 100);
  const auto second = log->fork(60, 1);
  write(*second, 20);
  const auto third = second->fork(80, 3);
  write(*third, 10);
  EXPECT_EQ(log->end(), 100);
  EXPECT_EQ(third->bytes_between(0, 90), 9000);
  EXPECT_EQ(third->common_prefix(*log), 60);
  EXPECT_EQ(second->common_prefix(*third), 80);
  EXPECT_EQ(third->epoch_before(60), 0);
  EXPECT_EQ(third->epoch_before(61), 1);
  EXPECT_EQ(third->end_of_epoch(0).end, 60);
  EXPECT_EQ(third->end_of_epoch(2).epoch, 1);
  EXPECT_EQ(third->end_of_epoch(2).end, 80);
}

TEST_F(Logs, ExpireWholeSegmentsBelowTheHighWatermark) {
  config.segment_bytes = 2000;
  config.retention = 10s;
  for (int second = 0; second < 10; ++second) write(*log, 10, Instant{1s * second});
  log->apply_retention(Instant{14500ms}, 100);
  EXPECT_EQ(log->start(), 40) << "a segment is as young as its newest record";
  log->apply_retention(Instant{1h}, 70);
  EXPECT_EQ(log->start(), 60);
  log->apply_retention(Instant{1h}, 100);
  EXPECT_EQ(log->start(), 100);
  write(*log, 10, Instant{1h});
  EXPECT_EQ(log->pieces(0, 110).at(0).offset, 100);
}

TEST_F(Logs, KeepAtLeastTheRetentionSize) {
  config.segment_bytes = 2000;
  config.retention_bytes = 4500;
  for (int batch = 0; batch < 10; ++batch) write(*log, 10);
  log->apply_retention({}, 100);
  EXPECT_EQ(log->start(), 40);
}

TEST_F(Logs, RecogniseAProducersLastFiveBatches) {
  for (int batch = 0; batch < 6; ++batch) produce({7, 1, 10 * batch});
  const auto judge = [this](const Sequence& sequence) { return log->producers().judge(sequence, 10); };
  EXPECT_EQ(judge({7, 1, 10}).duplicate_ends, 20);
  EXPECT_EQ(judge({7, 1, 0}).error, Error::out_of_order_sequence);
  EXPECT_EQ(judge({7, 1, 70}).error, Error::out_of_order_sequence);
  EXPECT_EQ(judge({7, 2, 60}).error, Error::out_of_order_sequence);
  EXPECT_EQ(judge({7, 0, 60}).error, Error::invalid_producer_epoch);
  for (const Sequence next : {Sequence{7, 1, 60}, Sequence{7, 2, 0}, Sequence{8, 0, 999}}) {
    EXPECT_EQ(judge(next).error, Error::none);
  }
  log = log->fork(50, 1);
  EXPECT_EQ(judge({7, 1, 50}).duplicate_ends, std::nullopt) << "a truncated batch is appended again";
  EXPECT_EQ(judge({7, 1, 50}).error, Error::none);
}

// The rate swings between 10 and 500 records a tick, which is the hard case for interpolation.
TEST_F(Logs, CoarsenWithoutChangingRecordsOrBytes) {
  Log exact = *log;
  Instant now;
  for (int tick = 0; tick < 20'000; ++tick, now += 10ms) {
    for (Log* one : {log.get(), &exact}) write(*one, tick / 700 % 2 == 0 ? 10 : 500, now);
    if (log->wants_coarsening()) log->coarsen(now, log->end(), log->end());
  }
  int runs = 0;
  log->for_each(0, log->end(), [&](const Log::Run& /*run*/, Count /*skip*/, Count /*take*/) { ++runs; });
  EXPECT_LT(runs, 100);
  for (Offset offset = 0; offset < exact.end() - 100; offset += 9970) {
    const Records coarse = log->pieces(offset, offset + 1).at(0).records;
    const Records fine = exact.pieces(offset, offset + 1).at(0).records;
    EXPECT_EQ(coarse.origin.first, fine.origin.first);
    EXPECT_NEAR(log->bytes_between(0, offset), exact.bytes_between(0, offset), 1);
    EXPECT_NEAR(log->read(offset, log->end(), 5500, true).end, offset + 50, 0);
    EXPECT_LE(std::chrono::abs(coarse.first_stamp - fine.first_stamp), (now - fine.first_stamp) / 2);
  }
}

// Measured on Linux with one bulk stream over 70.8 ms. The send side moves in steps, so it fits less well.
TEST(SocketWindows, MatchMeasuredThroughput) {
  const HostSpec host{.rmem_max = 4 * MiB, .wmem_max = 4 * MiB};
  const auto megabytes_a_second = [&](std::optional<Bytes> send, std::optional<Bytes> receive) {
    const sim::Windows windows = models::socket_windows(host, send, receive);
    return static_cast<double>(std::min(windows.send, windows.receive)) / 0.0708 / 1e6;
  };
  EXPECT_NEAR(megabytes_a_second({}, 32'768) / 0.55, 1, 0.02);
  EXPECT_NEAR(megabytes_a_second({}, 65'536) / 1.13, 1, 0.02);
  EXPECT_NEAR(megabytes_a_second({}, 131'072) / 2.25, 1, 0.02);
  EXPECT_NEAR(megabytes_a_second(102'400, 65'536) / 1.13, 1, 0.02);
  EXPECT_NEAR(megabytes_a_second(102'400, {}) / 1.88, 1, 0.25);
  EXPECT_NEAR(megabytes_a_second(131'072, {}) / 3.28, 1, 0.25);
}

TEST(SocketWindows, AreClippedByTheKernel) {
  EXPECT_EQ(models::socket_windows({}, 8 * MiB, 8 * MiB).receive, models::socket_windows({}, {}, 212'992).receive);
  EXPECT_EQ(models::socket_windows({}, 8 * MiB, 8 * MiB).send, models::socket_windows({}, 212'992, {}).send);
}

}  // namespace
}  // namespace mirrorlab::kafka
