#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "base/random.hpp"
#include "testbed/audit/audit.hpp"

// Holds the audit against a reckoning that keeps every record and takes no short cut.
namespace mirrorlab::audit {
namespace {

constexpr Schedule schedule{.warmup = 1s, .duration = 6s};

using Identity = std::pair<PartitionKey, std::int64_t>;

struct Record {
  Identity identity;
  Instant appended;
  Bytes size = 0;
};
using Log = std::vector<Record>;

struct PlainLane {
  LanePlan plan;
  Log produced;
  std::map<Identity, std::size_t> ranks;
  std::vector<std::size_t> held;  // The ranks on the target, in its order,
  std::vector<Offset> offsets;    // and where they lie.
  std::set<std::size_t> ever;
  std::vector<double> latencies;
  Bytes throughput = 0;
  double rpo_max = 0;

  [[nodiscard]] std::size_t frontier() const {
    return held.empty() ? 0 : *std::max_element(held.begin(), held.end()) + 1;
  }
  [[nodiscard]] Count lag() const { return static_cast<Count>(produced.size() - frontier()); }
  [[nodiscard]] double rpo(Instant now) const {
    return lag() > 0 ? to_seconds(now - produced[frontier()].appended) : 0;
  }
  [[nodiscard]] bool holds(std::size_t rank) const { return std::find(held.begin(), held.end(), rank) != held.end(); }

  void on_source(const Record& record) {
    if (ranks.emplace(record.identity, produced.size()).second) produced.push_back(record);
  }

  void on_target(Instant now, Offset offset, const Record& record) {
    if (!ranks.contains(record.identity)) return;
    const auto rank = ranks.at(record.identity);
    const double age = to_seconds(now - produced[rank].appended);
    rpo_max = std::max({rpo_max, rpo(now), holds(rank) ? 0 : age});
    held.push_back(rank);
    offsets.push_back(offset);
    if (!ever.insert(rank).second) return;
    if (produced[rank].appended >= Instant{schedule.warmup}) latencies.push_back(age);
    if (now > Instant{schedule.warmup} && now <= Instant{schedule.duration}) throughput += record.size;
  }

  void truncate(Instant now, Offset from) {
    rpo_max = std::max(rpo_max, rpo(now));
    for (; !offsets.empty() && offsets.back() >= from; offsets.pop_back()) held.pop_back();
  }

  void add_to(Tally& tally, Instant now, const std::set<Identity>& outstanding) const {
    std::set<std::size_t> seen;
    for (const auto rank : held) {
      if (!seen.insert(rank).second) {
        ++tally.duplicated;
      } else if (rank < *seen.rbegin()) {
        ++tally.reordered;
      }
    }
    const double measured = to_seconds(schedule.duration - schedule.warmup);
    for (std::size_t rank = 0; rank < produced.size(); ++rank) {
      const auto& record = produced[rank];
      auto& undelivered = outstanding.contains(record.identity) ? tally.pending : tally.lost;
      ++(seen.contains(rank) ? tally.delivered : undelivered);
      if (record.appended > Instant{schedule.warmup} && record.appended <= Instant{schedule.duration}) {
        tally.offered += static_cast<double>(record.size) / measured;
      }
    }
    tally.produced += std::ssize(produced);
    tally.throughput += static_cast<double>(throughput) / measured;
    tally.rpo_max = std::max({tally.rpo_max, rpo_max, rpo(now)});
  }
};

// Partitions 0 and 1 are written to. Both are copied into 2, which is copied on to 3; 0 also goes to 4.
class History {
 public:
  explicit History(std::uint64_t seed) : random_(seed, "history"), audit_(schedule) {
    const std::vector<LanePlan> plans{{0, 2, 0, 0}, {1, 2, 1, 0}, {2, 3, 1, 1}, {0, 4, 0, 1}};
    audit_.add_pipeline({.tasks = 2, .topics = {"a", "b"}, .lanes = plans});
    for (const auto& plan : plans) lanes_.push_back({.plan = plan});
    write(0, 20, Instant{-3s});
    for (; now_ < Instant{7s}; now_ += 50ms) step();
  }

  void check() {
    std::vector<Outstanding> outstanding;
    std::vector<std::set<Identity>> reachable(lanes_.size());
    for (int range = 0; range < 12; ++range) {
      const int lane = random_.below(4);
      const Origin origin{random_.below(2), random_.below(150), random_.below(100)};
      outstanding.push_back({lane, origin});
      for (auto next = origin.first; next < origin.end(); ++next) reachable[index(lane)].emplace(origin.stream, next);
    }
    const auto findings = audit_.conclude(now_, 0, outstanding, std::nullopt);
    const std::array found{findings.total, findings.tasks.at(0), findings.tasks.at(1), findings.topics.at(0),
                           findings.topics.at(1)};
    for (std::size_t group = 0; group < groups.size(); ++group) {
      Tally expected{.lag_max = lag_max_.at(group)};
      std::vector<double> latencies;
      for (const auto lane : groups.at(group)) {
        lanes_[lane].add_to(expected, now_, reachable[lane]);
        latencies.insert(latencies.end(), lanes_[lane].latencies.begin(), lanes_[lane].latencies.end());
      }
      compare(found.at(group), expected);
      compare_latency(found.at(group), latencies);
    }
    total = findings.total;
  }

  Tally total;

 private:
  // The lanes of the whole, of each task and of each topic.
  const std::array<std::vector<std::size_t>, 5> groups{{{0, 1, 2, 3}, {0, 3}, {1, 2}, {0, 1}, {2, 3}}};

  static std::size_t index(int number) { return static_cast<std::size_t>(number); }

  static void compare(const Tally& found, const Tally& expected) {
    const auto counts = [](const Tally& tally) {
      return std::vector{tally.produced,   tally.delivered, tally.pending, tally.lost,
                         tally.duplicated, tally.reordered, tally.lag_max};
    };
    EXPECT_EQ(counts(found), counts(expected));
    EXPECT_NEAR(found.throughput, expected.throughput, 1e-6);
    EXPECT_NEAR(found.offered, expected.offered, 1e-6);
    EXPECT_NEAR(found.rpo_max, expected.rpo_max, 0.05 * expected.rpo_max);  // Truncation revives coarse times.
  }

  static void compare_latency(const Tally& found, std::vector<double> latencies) {
    ASSERT_EQ(found.latency_max.has_value(), !latencies.empty());
    if (latencies.empty()) return;
    std::sort(latencies.begin(), latencies.end());
    for (const auto& [share, value] :
         {std::pair{0.5, found.latency_p50}, {0.99, found.latency_p99}, {1.0, found.latency_max}}) {
      const auto place = static_cast<std::size_t>(std::ceil(share * static_cast<double>(latencies.size())));
      EXPECT_NEAR(value.value(), latencies[place - 1], 0.013 * latencies[place - 1]) << share;
    }
  }

  void step() {
    if (now_ > Instant{}) write(random_.below(2), 1 + random_.below(5), now_ - 40ms);
    for (std::size_t lane = 0; lane < lanes_.size(); ++lane) {
      if (random_.below(2) == 0) copy(lanes_[lane].plan, cursors_.at(lane));
    }
    if (random_.below(15) == 0) truncate(random_.below(5));
    const auto reading = audit_.sample(now_, 0);
    Reading expected;
    for (const auto& lane : lanes_) {
      expected.lag += lane.lag();
      expected.rpo = std::max(expected.rpo, lane.rpo(now_));
      expected.delivered += std::ssize(lane.ever);
    }
    EXPECT_EQ(reading.lag, expected.lag);
    EXPECT_EQ(reading.delivered, expected.delivered);
    EXPECT_NEAR(reading.rpo, expected.rpo, 0.05 * expected.rpo);
  }

  void write(PartitionKey stream, Count count, Instant since) {
    commit(stream, {stream, sequences_.at(index(stream)), count}, 100 + 50 * stream, since);
    sequences_.at(index(stream)) += count;
  }

  // Mostly goes on from where it was, but also goes back, and skips.
  void copy(const LanePlan& plan, Count& cursor) {
    const auto& log = logs_.at(index(plan.source));
    if (random_.below(6) == 0) cursor = std::max<Count>(0, cursor + random_.below(24) - 14);
    if (cursor >= std::ssize(log)) return;
    const auto from = log.begin() + cursor;
    Origin origin{from->identity.first, from->identity.second, 0};
    const auto most = std::min<Count>(1 + random_.below(16), log.end() - from);
    while (origin.count < most && from[origin.count].identity == Identity{origin.stream, origin.end()}) ++origin.count;
    cursor += origin.count;
    commit(plan.target, origin, from->size, now_);
  }

  void commit(PartitionKey partition, const Origin& origin, Bytes size, Instant since) {
    auto& log = logs_.at(index(partition));
    const Instant last = origin.count > 1 ? now_ : since;
    audit_.committed(now_, {partition, std::ssize(log), origin, size, since, last});
    for (Count next = 0; next < origin.count; ++next) {
      const auto appended = since + (last - since) * next / std::max<Count>(1, origin.count - 1);
      const Record record{{origin.stream, origin.first + next}, appended, size};
      for (auto& lane : lanes_) {
        if (lane.plan.target == partition) lane.on_target(now_, std::ssize(log), record);
        if (lane.plan.source == partition) lane.on_source(record);
      }
      log.push_back(record);
    }
    note_lag();
  }

  void truncate(PartitionKey partition) {
    auto& log = logs_.at(index(partition));
    log.resize(log.size() - std::min(log.size(), index(random_.below(15))));
    audit_.truncated(now_, partition, std::ssize(log));
    for (auto& lane : lanes_) {
      if (lane.plan.target == partition) lane.truncate(now_, std::ssize(log));
    }
    note_lag();
  }

  void note_lag() {
    std::vector<Count> lags;
    lags.reserve(lanes_.size());
    for (const auto& lane : lanes_) lags.push_back(lane.lag());
    for (std::size_t group = 0; group < groups.size(); ++group) {
      Count lag = 0;
      for (const auto lane : groups.at(group)) lag += lags[lane];
      lag_max_.at(group) = std::max(lag_max_.at(group), lag);
    }
  }

  Random random_;
  Audit audit_;
  Instant now_;
  std::vector<PlainLane> lanes_;
  std::array<Log, 5> logs_;
  std::array<Count, 4> cursors_{};
  std::array<std::int64_t, 2> sequences_{};
  std::array<Count, 5> lag_max_{};
};

TEST(Reference, RandomHistoriesGiveTheSameFindings) {
  Tally seen;
  for (std::uint64_t seed = 1; seed <= 60 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    History history(seed);
    history.check();
    seen.pending += history.total.pending;
    seen.lost += history.total.lost;
    seen.duplicated += history.total.duplicated;
    seen.reordered += history.total.reordered;
  }
  EXPECT_GT(std::min({seen.pending, seen.lost, seen.duplicated, seen.reordered}), 200);
}

}  // namespace
}  // namespace mirrorlab::audit
