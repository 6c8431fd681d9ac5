#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/random.hpp"
#include "replicator/core/outstanding.hpp"
#include "replicator/core/worker.hpp"

namespace mirrorlab::core {
namespace {

using Offsets = std::vector<Offset>;

Span span_of(PartitionId partition, const Offsets& offsets) {
  return {partition, offsets.front(), offsets.back(), std::ssize(offsets), std::ssize(offsets)};
}

std::vector<Offsets> cut_up(const Offsets& offsets, Random& random) {
  std::vector<Offsets> parts;
  for (const auto offset : offsets) {
    if (parts.empty() || random.below(4) == 0) parts.emplace_back();
    parts.back().push_back(offset);
  }
  return parts;
}

// A driver that does everything the port allows, in random order, and checks each commit record by record.
class Chaos {
 public:
  static constexpr int tasks = 2;
  static constexpr Instant healed{20s};

  explicit Chaos(std::uint64_t seed) : random_(seed, "chaos"), worker_(random_config()) {
    for (PartitionId partition = 0; partition < 2 * tasks; ++partition) {
      const int longest_step = 1 + 2 * random_.below(2);
      for (Offset offset = random_.below(50); logs_[partition].size() < 250;
           offset += 1 + random_.below(longest_step)) {
        logs_[partition].push_back(offset);
      }
    }
    for (TaskId task = 0; task < tasks; ++task) {
      const event::Start start{{2 * task, 2 * task + 1}};
      tell({task, 0, start});
      later(6s, [=, this] {
        tell({task, 0, event::Stop{}});
        tell({task, 0, start});
      });
    }
  }

  void run() {
    while (now_ < Instant{60s} && (now_ < healed || !all_stored())) {
      const auto next = agenda_.empty() ? Instant::max() : agenda_.begin()->first;
      now_ = std::min(next, worker_.next_deadline().value_or(Instant::max()));
      if (now_ == next) {
        agenda_.extract(agenda_.begin()).mapped()();
      } else if (now_ != Instant::max()) {
        std::vector<Action> actions;
        worker_.handle_deadline(now_, actions);
        carry_out(actions);
      }
    }
  }

  [[nodiscard]] bool all_stored() const {
    return std::all_of(logs_.begin(), logs_.end(), [&](const auto& log) {
      return stored_.contains(log.first) && stored_.at(log.first) == log.second.back() + 1;
    });
  }

  int commits = 0;
  int failures = 0;

 private:
  // What one generation has done with one partition.
  struct Reader {
    Offset opened_at = 0;
    Offset polled = 0;
    Offset taken = 0;
    std::set<Offset> settled;
  };

  Config random_config() {
    skips_ = random_.below(3) == 0;
    return {.commit_interval = 400ms,
            .commit_timeout = 700ms,
            .shutdown_timeout = 900ms,
            .commit_style = random_.below(2) == 0 ? CommitStyle::all_or_nothing : CommitStyle::acknowledged_prefix,
            .skip_failed_records = skips_,
            .commit_on_failure = random_.below(2) == 0,
            .outlives_cancellation = random_.below(2) == 0,
            .commits_after_aborted_send = random_.below(2) == 0,
            .restart_after = 200ms,
            .lag_measurement = LagMeasurement{.period = 1s, .timeout = 50ms}};
  }

  bool mishap(int one_in) { return now_ < healed && random_.below(one_in) == 0; }
  void later(Duration at_most, const std::function<void()>& work) {
    agenda_.emplace(now_ + random_.between(1ns, at_most), work);
  }
  void answer(const Action& to, Duration at_most, const decltype(Event::what)& what) {
    later(at_most, [this, event = Event{to.task, to.generation, what}] { tell(event); });
  }
  void tell(const Event& event) {
    std::vector<Action> actions;
    worker_.handle(now_, event, actions);
    carry_out(actions);
  }
  void carry_out(const std::vector<Action>& actions) {
    for (const auto& action : actions) std::visit([&](const auto& what) { this->perform(action, what); }, action.what);
  }

  Offsets records(PartitionId partition, Offset from, Count most) {
    const auto& log = logs_[partition];
    const auto first = std::lower_bound(log.begin(), log.end(), from);
    return {first, first + std::min<Count>(most, log.end() - first)};
  }

  void perform(const Action& action, const action::Open& open) {
    EXPECT_FALSE(readers_.contains(action.generation));
    for (const auto partition : open.partitions) {
      const auto from = stored_[partition];
      readers_[action.generation][partition] = {from, from, from};
    }
    answer(action, 100ms, event::Opened{});
  }

  void perform(const Action& action, const action::Poll& /*poll*/) {
    event::Polled polled;
    for (auto& [partition, reader] : readers_[action.generation]) {
      const auto offsets = records(partition, reader.polled, random_.below(16));
      if (offsets.empty()) continue;
      polled.spans.push_back(span_of(partition, offsets));
      reader.polled = offsets.back() + 1;
    }
    answer(action, polled.spans.empty() ? 1000ms : 100ms, polled);
  }

  void perform(const Action& action, const action::Send& send) {
    const auto partition = send.span.partition;
    auto& reader = readers_[action.generation][partition];
    auto offsets = records(partition, send.span.first, send.span.count);
    ASSERT_EQ(offsets, records(partition, reader.taken, send.span.count)) << "records are sent once, and in order";
    if (mishap(8)) {
      later(20ms, [=, this] {
        tell({action.task, action.generation, event::QueueFull{}});
        answer(action, 500ms, event::QueueHasRoom{});
      });
      return;
    }
    if (random_.below(3) == 0)
      offsets = records(partition, reader.taken, 1 + random_.below(static_cast<int>(offsets.size())));
    reader.taken = offsets.back() + 1;
    answer(action, 40ms, event::Queued{offsets.back(), std::ssize(offsets), std::ssize(offsets)});
    for (const auto& part : cut_up(offsets, random_)) {
      later(mishap(30) ? 1500ms : 150ms, [=, this] { settle(action, partition, part); });
    }
  }

  void settle(const Action& action, PartitionId partition, const Offsets& offsets) {
    const bool fails = mishap(80);
    if (!fails || skips_) readers_[action.generation][partition].settled.insert(offsets.begin(), offsets.end());
    if (fails) {
      tell({action.task, action.generation, event::SendFailed{span_of(partition, offsets), "refused"}});
    } else {
      tell({action.task, action.generation, event::Acked{span_of(partition, offsets)}});
    }
  }

  void perform(const Action& action, const action::Commit& commit) {
    ++commits;
    for (const auto& position : commit.positions) {
      const auto& reader = readers_[action.generation].at(position.partition);
      for (const auto offset : logs_[position.partition]) {
        if (offset < reader.opened_at || offset >= position.next) continue;
        ASSERT_TRUE(reader.settled.contains(offset)) << position.next << " passes " << offset;
      }
    }
    if (mishap(6)) return;
    for (const auto& position : commit.positions) stored_[position.partition] = position.next;
    answer(action, mishap(6) ? 1500ms : 100ms, event::Committed{commit.commit});
  }

  void perform(const Action& action, const action::ReadEndOffsets& /*read*/) {
    answer(action, 100ms, event::EndOffsetsRead{});
  }
  void perform(const Action& action, const action::Close& /*close*/) { answer(action, 500ms, event::Closed{}); }
  void perform(const Action& /*action*/, const action::TaskFailed& /*failed*/) { ++failures; }
  template <typename Report>
  void perform(const Action& /*action*/, const Report& /*report*/) {}

  Random random_;
  bool skips_ = false;
  Worker worker_;
  Instant now_;
  std::multimap<Instant, std::function<void()>> agenda_;
  std::map<PartitionId, Offsets> logs_;
  std::map<PartitionId, Offset> stored_;
  std::map<Generation, std::map<PartitionId, Reader>> readers_;
};

TEST(Property, NoCommitPassesAnUnacknowledgedRecordAndAllAreCommittedOnceFaultsEnd) {
  int commits = 0;
  int failures = 0;
  for (std::uint64_t seed = 1; seed <= 200 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Chaos chaos(seed);
    chaos.run();
    EXPECT_TRUE(chaos.all_stored());
    commits += chaos.commits;
    failures += chaos.failures;
  }
  EXPECT_GT(commits, 2000);
  EXPECT_GT(failures, 200);
}

struct Terrain {
  bool gaps = false;
  bool rewinds = false;
};

// Sends spans, and returns batches that are cut without regard to them.
std::vector<Offsets> send_spans(Outstanding& outstanding, Offset& next, Terrain terrain, Random& random) {
  if (terrain.rewinds && random.below(4) == 0) next = std::max<Offset>(0, next - random.below(30));
  Offsets offsets;
  for (int count = 1 + random.below(20); count > 0; --count) {
    next += terrain.gaps ? random.below(2) : 0;
    offsets.push_back(next++);
  }
  for (const auto& sent : cut_up(offsets, random)) outstanding.add(span_of(0, sent));
  return cut_up(offsets, random);
}

void follow_frontier(Terrain terrain, Random& random) {
  Outstanding outstanding;
  std::vector<Offsets> batches;
  Offset next = 0;
  for (int step = 0; step < 100 || !batches.empty(); ++step) {
    if (step < 100 && (batches.empty() || random.below(5) == 0)) {
      for (const auto& batch : send_spans(outstanding, next, terrain, random)) batches.push_back(batch);
    }
    const auto answered = batches.begin() + random.below(static_cast<int>(batches.size()));
    outstanding.remove(span_of(0, *answered));
    batches.erase(answered);
    Offset oldest = next;
    for (const auto& batch : batches) oldest = std::min(oldest, batch.front());
    ASSERT_EQ(outstanding.empty(), batches.empty());
    ASSERT_LE(outstanding.frontier(), oldest);
    if (batches.empty() || (!terrain.gaps && !terrain.rewinds)) {
      ASSERT_EQ(outstanding.frontier(), oldest);
    }
  }
}

TEST(Property, TheFrontierIsSafeWhenAnswersStraddleSpansGapsAndRewindsAndOtherwiseExact) {
  for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed, "frontier");
    follow_frontier({.gaps = seed % 2 == 1, .rewinds = seed % 4 >= 2}, random);
  }
}

TEST(Property, TheFrontierMovesOnAfterARewindThoughEveryAnswerStraddlesSpans) {
  Outstanding outstanding;
  outstanding.add({0, 5, 9, 5});
  outstanding.add({0, 0, 9, 10});
  outstanding.remove({0, 5, 9, 5});
  outstanding.remove({0, 0, 4, 5});
  for (Offset first = 10; first < 100; first += 10) {
    outstanding.add({0, first, first + 9, 10});
    outstanding.remove({0, first - 5, first + 4, 10});
    EXPECT_EQ(outstanding.frontier(), first + 5);
  }
}

}  // namespace
}  // namespace mirrorlab::core
