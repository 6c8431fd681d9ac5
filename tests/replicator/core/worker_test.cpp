#include "replicator/core/worker.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "base/error.hpp"
#include "base/text.hpp"

namespace mirrorlab::core {
namespace {

using namespace event;
using What = decltype(Event::what);

Span span(Offset first, Offset last, PartitionId partition = 0) {
  return {partition, first, last, last - first + 1, 100 * (last - first + 1)};
}

std::string text(const Span& span) { return fmt::format("{}:{}-{}", span.partition, span.first, span.last); }
std::string text(const action::Open& /*open*/) { return "Open"; }
std::string text(const action::Poll& /*poll*/) { return "Poll"; }
std::string text(const action::Send& send) { return "Send " + text(send.span); }
std::string text(const action::ReadEndOffsets& /*read*/) { return "ReadEndOffsets"; }
std::string text(const action::Close& close) { return fmt::format("Close {}", close.timeout / 1s); }
std::string text(const action::TaskFailed& failed) { return "TaskFailed " + failed.error; }
std::string text(const action::TaskStopped& /*stopped*/) { return "TaskStopped"; }
std::string text(const action::RecordsSkipped& skipped) { return "Skipped " + text(skipped.span); }
std::string text(const action::LagMeasured& lag) { return fmt::format("Lag {}", lag.records); }
std::string text(const action::LagMeasurementTimedOut& /*timeout*/) { return "LagTimedOut"; }
std::string text(const action::CommitEnded& ended) {
  return fmt::format("Ended {} {}", ended.took / 1s, ended.error.empty() ? "ok" : ended.error);
}
std::string text(const action::Commit& commit) {
  std::string line = "Commit";
  for (const auto& position : commit.positions) line += fmt::format(" {}@{}", position.partition, position.next);
  return commit.delay > 0s ? fmt::format("{} in {}", line, commit.delay / 1s) : line;
}

// A worker driven by hand. Each call returns what it did, as text.
class Script {
 public:
  explicit Script(const Config& config = {}) : worker_(config) { run_task(0, {0, 1}); }

  void run_task(TaskId task, const std::vector<PartitionId>& partitions) {
    EXPECT_EQ(tell(Start{partitions}, task), "Open");
    EXPECT_EQ(tell(Opened{}, task), "Poll");
  }

  std::string tell(const What& what, TaskId task = 0) { return tell(Event{task, generations[task], what}); }
  std::string tell(const Event& event) {
    actions.clear();
    worker_.handle(now_, event, actions);
    return heard();
  }

  // Lets time pass. Whatever happens is prefixed with its second.
  std::string until(Duration time) {
    std::vector<std::string> lines;
    while (worker_.next_deadline().value_or(Instant::max()) <= Instant{time}) {
      EXPECT_GE(worker_.next_deadline(), now_);
      now_ = *worker_.next_deadline();
      actions.clear();
      worker_.handle_deadline(now_, actions);
      if (!actions.empty()) lines.push_back(fmt::format("[{}] {}", to_seconds(now_), heard()));
    }
    now_ = Instant{time};
    return join(lines, " ");
  }

  // One turn of the loop, in which the producer takes the span.
  void send(const Span& records, TaskId task = 0) {
    EXPECT_EQ(tell(Polled{{records}}, task), "Send " + text(records));
    EXPECT_EQ(tell(Queued{records.last, records.count, records.bytes}, task), "Poll");
  }
  // The same, acknowledged and collected.
  void copy(const Span& records, TaskId task = 0) {
    send(records, task);
    tell(Acked{records}, task);
    tell(Polled{}, task);
  }
  std::string store(TaskId task = 0) { return tell(Committed{commit}, task); }
  [[nodiscard]] bool idle() const { return !worker_.next_deadline(); }

  std::vector<Action> actions;
  std::map<TaskId, Generation> generations;
  std::int64_t commit = 0;

 private:
  std::string heard() {
    std::vector<std::string> lines;
    for (const auto& action : actions) {
      generations[action.task] = action.generation;
      if (const auto* write = std::get_if<action::Commit>(&action.what)) commit = write->commit;
      lines.push_back(std::visit([](const auto& what) { return text(what); }, action.what));
    }
    return join(lines, ", ");
  }

  Worker worker_;
  Instant now_;
};

const Config old_style{.commit_style = CommitStyle::all_or_nothing};

TEST(Loop, SendsOneSpanAtATimeAndResumesAPartlyTakenOne) {
  Script script;
  EXPECT_EQ(script.tell(Polled{}), "Poll");
  EXPECT_EQ(script.tell(Polled{{span(0, 9), span(5, 6, 1)}}), "Send 0:0-9");
  EXPECT_EQ(script.tell(Queued{3, 4, 400}), "Send 0:4-9");
  EXPECT_EQ(std::get<action::Send>(script.actions.at(0).what).span, span(4, 9));
  EXPECT_EQ(script.tell(QueueFull{}), "");
  EXPECT_EQ(script.tell(QueueHasRoom{}), "Send 0:4-9");
  EXPECT_EQ(script.tell(QueueHasRoom{}), "");
  EXPECT_EQ(script.tell(Queued{9, 6, 600}), "Send 1:5-6");
  EXPECT_EQ(script.tell(Queued{6, 2, 200}), "Poll");
}

TEST(Loop, AnAcknowledgementMayOvertakeItsQueued) {
  Script script;
  script.tell(Polled{{span(0, 9)}});
  script.tell(Acked{span(0, 3)});
  EXPECT_EQ(script.tell(Queued{5, 6, 600}), "Send 0:6-9");
  script.tell(Queued{9, 4, 400});
  EXPECT_EQ(script.until(60s), "[60] Commit 0@4");
}

TEST(Loop, ADriverThatAnswersARecordTwiceIsCaught) {
  Script script;
  script.copy(span(0, 9));
  EXPECT_THROW(script.tell(Acked{span(3, 4)}), RunError);
  EXPECT_THROW(Script().tell(Start{{0}}), RunError);
}

TEST(Commits, StopAtTheOldestUnacknowledgedRecordOfEachPartition) {
  Script script;
  script.send(span(100, 129));
  script.send(span(50, 59, 1));
  for (const auto& acked : {span(100, 109), span(120, 129), span(55, 59, 1)}) script.tell(Acked{acked});
  script.tell(Polled{});
  EXPECT_EQ(script.until(62s), "[60] Commit 0@110");
  EXPECT_EQ(script.store(), "Ended 2 ok");
  script.tell(Acked{span(50, 54, 1)});
  script.tell(Polled{});
  EXPECT_EQ(script.until(122s), "[122] Commit 1@60");
  script.store();
  EXPECT_EQ(script.until(1h), "");
}

TEST(Commits, ComeSoonerByWhatAHeadStartLeavesOfAnInterval) {
  Script script;
  script.tell(Start{{2}, 145s}, 1);
  script.tell(Opened{}, 1);
  script.copy(span(0, 9, 2), 1);
  EXPECT_EQ(script.until(36s), "[35] Commit 2@10");
}

TEST(Commits, CrossGapsInOffsets) {
  Script script;
  script.send({0, 10, 20, 3, 300});
  for (const Offset offset : {10, 20, 14}) script.tell(Acked{span(offset, offset)});
  script.copy(span(30, 31));
  EXPECT_EQ(script.until(60s), "[60] Commit 0@32");
}

TEST(Commits, FollowAConsumerThatWentBack) {
  Script script;
  script.copy(span(0, 99));
  script.until(60s);
  script.store();
  script.copy(span(40, 49));
  EXPECT_EQ(script.until(120s), "[120] Commit 0@50");
}

TEST(Commits, StandStillWhileTheTaskIsBlocked) {
  Script script;
  script.send(span(0, 9));
  script.tell(Polled{{span(10, 19)}});
  script.tell(QueueFull{});
  script.tell(Acked{span(0, 9)});
  EXPECT_EQ(script.until(90s), "");
  script.tell(QueueHasRoom{});
  script.tell(Queued{19, 10, 1000});
  EXPECT_EQ(script.until(120s), "[120] Commit 0@10");
}

TEST(Commits, ThatTimeOutAreOfferedAgainAndALateAnswerIsDropped) {
  Script script;
  script.copy(span(0, 9));
  EXPECT_EQ(script.until(65s), "[60] Commit 0@10 [65] Ended 5 Timed out waiting to flush offsets to storage");
  const auto late = script.commit;
  EXPECT_EQ(script.until(126s), "[125] Commit 0@10");
  EXPECT_EQ(script.tell(Committed{late}), "");
  EXPECT_EQ(script.store(), "Ended 1 ok");
}

TEST(Commits, OfAllTasksShareOneThread) {
  Script script;
  script.run_task(1, {7});
  script.copy(span(0, 9));
  script.copy(span(0, 4, 7), 1);
  EXPECT_EQ(script.until(63s), "[60] Commit 0@10");
  script.store();
  EXPECT_EQ(script.until(64s), "[63] Commit 7@5");
  EXPECT_EQ(script.store(1), "Ended 1 ok");
  script.copy(span(5, 5, 7), 1);
  EXPECT_EQ(script.until(125s), "[124] Commit 7@6");
}

TEST(Commits, WithNoIntervalStillLetTimePass) {
  Script script({.commit_interval = 0s});
  script.copy(span(0, 9));
  EXPECT_EQ(script.until(1ms), "[0.001] Commit 0@10");
}

TEST(AllOrNothing, WaitsForWhatWasSentBeforeItBeganAndNoMore) {
  Script script(old_style);
  script.send(span(0, 9));
  EXPECT_EQ(script.until(61s), "");
  script.send(span(10, 19));
  EXPECT_EQ(script.tell(Acked{span(0, 9)}), "Commit 0@10");
  EXPECT_EQ(script.store(), "Ended 1 ok");
}

TEST(AllOrNothing, CommitsNoPartitionIfOneIsLate) {
  Script script(old_style);
  script.copy(span(0, 9));
  script.send(span(0, 6, 1));
  script.until(61s);
  script.send(span(7, 9, 1));
  EXPECT_EQ(script.until(70s),
            "[65] Ended 5 Failed to flush, timed out while waiting for producer to flush outstanding 7 messages");
  script.tell(Acked{span(0, 9, 1)});
  EXPECT_EQ(script.until(125s), "[125] Commit 0@10 1@10");
}

TEST(AllOrNothing, CommitsWhileBlockedAndNotWhatWasNeverTaken) {
  Script script(old_style);
  script.tell(Polled{{span(0, 9)}});
  script.tell(Queued{4, 5, 500});
  script.tell(QueueFull{});
  script.tell(Acked{span(0, 4)});
  EXPECT_EQ(script.until(60s), "[60] Commit 0@5");
}

TEST(AllOrNothing, CommitsNothingAfterAFailure) {
  Script script(old_style);
  script.copy(span(0, 9));
  script.send(span(10, 10));
  script.tell(SendFailed{span(10, 10), "big"});
  EXPECT_EQ(script.tell(Polled{}), "TaskFailed big");
  EXPECT_EQ(script.until(1h),
            "[5] Ended 5 Failed to flush, timed out while waiting for producer to flush outstanding 1 messages, "
            "Close 30");
}

TEST(Failure, IsThrownAtTheNextBoundaryThenThePrefixIsCommitted) {
  Script script;
  script.send(span(0, 9));
  EXPECT_EQ(script.tell(SendFailed{span(5, 5), "first"}), "");
  script.tell(SendFailed{span(6, 6), "second"});
  EXPECT_EQ(script.tell(Polled{{span(10, 19)}}), "TaskFailed first");
  script.tell(Acked{span(0, 4)});
  script.tell(Acked{span(7, 9)});
  EXPECT_EQ(script.until(6s), "[5] Commit 0@5");
  EXPECT_EQ(script.store(), "Ended 1 ok, Close 30");
  EXPECT_EQ(script.tell(Closed{}), "");
  EXPECT_TRUE(script.idle());
  EXPECT_EQ(script.tell(Stop{}), "TaskStopped");
  EXPECT_EQ(script.tell(Start{{0}}), "Open");
}

TEST(Failure, IsThrownWhenASendIsAnswered) {
  for (const auto& answer : {What{Queued{0, 1, 100}}, What{QueueFull{}}}) {
    Script script;
    script.send(span(0, 0, 1));
    script.tell(Polled{{span(0, 9)}});
    EXPECT_EQ(script.tell(SendFailed{span(0, 0, 1), "big"}), "");
    EXPECT_EQ(script.tell(answer), "TaskFailed big");
  }
}

TEST(Failure, WaitsForRoomInABlockedTask) {
  Script script;
  script.send(span(0, 9));
  script.tell(Polled{{span(10, 19)}});
  script.tell(QueueFull{});
  EXPECT_EQ(script.tell(SendFailed{span(0, 9), "expired"}), "");
  EXPECT_EQ(script.tell(QueueHasRoom{}), "TaskFailed expired");
}

TEST(Failure, WhenToleratedSkipsTheRecords) {
  Script script({.skip_failed_records = true});
  script.send(span(0, 9));
  EXPECT_EQ(script.tell(SendFailed{span(0, 0), "big"}), "Skipped 0:0-0");
  script.tell(Acked{span(1, 9)});
  EXPECT_EQ(script.tell(Polled{}), "Poll");
  EXPECT_EQ(script.until(60s), "[60] Commit 0@10");
}

TEST(Failure, OfClosingIsNeverSkippedPast) {
  Script script({.skip_failed_records = true});
  script.send(span(0, 9));
  script.tell(Stop{});
  EXPECT_EQ(script.until(5s), "[5] Close 0");
  EXPECT_EQ(script.tell(SendFailed{span(0, 9), "closed"}), "");
  EXPECT_EQ(script.tell(Closed{}), "TaskStopped");
}

TEST(Failure, WithoutACommitEndsAtOnceAndRestartsAsANewGeneration) {
  Script script({.commit_on_failure = false, .restart_after = 60s});
  script.copy(span(0, 9));
  script.send(span(10, 19));
  script.until(10s);
  EXPECT_EQ(script.tell(SendFailed{span(10, 14), "gave up"}), "TaskFailed gave up, Close 0");
  EXPECT_EQ(script.tell(SendFailed{span(15, 19), "closed"}), "");
  EXPECT_EQ(script.tell(Polled{{span(20, 29)}}), "");
  const auto old = script.generations[0];
  script.until(12s);
  script.tell(Closed{});
  EXPECT_EQ(script.until(70s), "[70] Open");
  EXPECT_NE(script.generations[0], old);
  EXPECT_EQ(script.tell(Event{0, old, Opened{}}), "");
  EXPECT_EQ(script.tell(Opened{}), "Poll");
}

TEST(Failure, RestartsNoSoonerThanClosedAndNotAfterAStop) {
  Script script({.commit_on_failure = false, .restart_after = 1s});
  script.send(span(0, 9));
  script.tell(SendFailed{span(0, 9), "gave up"});
  EXPECT_EQ(script.until(3s), "");
  EXPECT_EQ(script.tell(Closed{}), "Open");
  script.tell(Opened{});
  script.send(span(0, 9));
  script.tell(SendFailed{span(0, 9), "gave up"});
  script.tell(Closed{});
  EXPECT_EQ(script.tell(Stop{}), "TaskStopped");
  EXPECT_TRUE(script.idle());
}

TEST(Failure, OfTheClientsSkipsNothingAndCommitsWithoutWaiting) {
  Script script({.skip_failed_records = true, .restart_after = 10s});
  script.send(span(0, 9));
  script.tell(Acked{span(0, 4)});
  EXPECT_EQ(script.tell(Broke{"fatal"}), "TaskFailed fatal, Commit 0@5");
  EXPECT_EQ(script.tell(Broke{"again"}), "");
  EXPECT_EQ(script.store(), "Ended 0 ok, Close 30");
  script.tell(Closed{});
  EXPECT_EQ(script.until(10s), "[10] Open");
  EXPECT_EQ(script.tell(Broke{"no store"}), "TaskFailed no store, Close 30");
}

TEST(Failure, OfTheClientsEndsAStopThatWaitsForThem) {
  Script script({.restart_after = 1s});
  script.send(span(0, 9));
  script.tell(Stop{});
  EXPECT_EQ(script.tell(Broke{"fatal"}), "TaskFailed fatal, Close 30");
  EXPECT_EQ(script.tell(Closed{}), "TaskStopped");
  EXPECT_TRUE(script.idle());
}

TEST(Stopping, DoesNotWaitForAPollButForOutstandingRecords) {
  Script script;
  script.send(span(0, 9));
  EXPECT_EQ(script.tell(Stop{}), "");
  EXPECT_EQ(script.tell(Polled{{span(10, 19)}}), "");
  EXPECT_EQ(script.tell(Acked{span(0, 9)}), "Commit 0@10");
  EXPECT_EQ(script.store(), "Ended 0 ok, Close 30");
  EXPECT_EQ(script.tell(Closed{}), "TaskStopped");
  EXPECT_TRUE(script.idle());
}

TEST(Stopping, FinishesWhatWasPolled) {
  Script script;
  script.tell(Polled{{span(0, 9), span(0, 0, 1)}});
  script.tell(Stop{});
  EXPECT_EQ(script.tell(Queued{9, 10, 1000}), "Send 1:0-0");
  EXPECT_EQ(script.tell(Queued{0, 1, 100}), "");
}

TEST(Stopping, CommitsWhatItCanBeforeItIsCancelled) {
  Script script;
  script.copy(span(0, 9));
  script.send(span(10, 19));
  script.tell(Stop{});
  EXPECT_EQ(script.until(1h), "[4] Commit 0@10 [5] Close 0");
  EXPECT_EQ(script.tell(Acked{span(10, 19)}), "");
  EXPECT_EQ(script.tell(Closed{}), "TaskStopped");
}

TEST(Stopping, CommitsAgainIfItStillDrainsInTime) {
  Script script;
  script.copy(span(0, 9));
  script.send(span(10, 19));
  script.tell(Stop{});
  EXPECT_EQ(script.until(4500ms), "[4] Commit 0@10");
  script.store();
  EXPECT_EQ(script.tell(Acked{span(10, 19)}), "Commit 0@20");
}

TEST(Stopping, CommitsWhatItCanThoughItIsBlocked) {
  Script script;
  script.copy(span(0, 9));
  script.tell(Polled{{span(10, 19)}});
  script.tell(QueueFull{});
  script.tell(Stop{});
  EXPECT_EQ(script.until(5s), "[4] Commit 0@10 [5] Close 0");
}

// Its poll ends `late` after the stop. Returns what it does once the cancellation has failed its records.
std::string outlive_cancellation(Config config, Duration late) {
  config.outlives_cancellation = true;
  Script script(config);
  script.copy(span(0, 9));
  EXPECT_EQ(script.tell(Stop{}), "");
  script.until(late);
  script.tell(Polled{{span(10, 19)}});
  script.tell(Queued{19, 10, 10});
  EXPECT_EQ(script.until(5s), "[5] Close 0");
  script.tell(SendFailed{span(10, 19), "closed"});
  return script.tell(Closed{});
}

TEST(Stopping, InConnectStillCommitsWhenItsOwnWaitEnds) {
  EXPECT_EQ(outlive_cancellation({}, 0s), "Commit 0@10, TaskStopped");
  EXPECT_EQ(outlive_cancellation({.commit_timeout = 20s}, 0s), "Commit 0@10 in 15, TaskStopped");
}

TEST(Stopping, InConnectSkipsWhatTheCancellationFailedUnlessItsWaitEndedFirst) {
  EXPECT_EQ(outlive_cancellation({.skip_failed_records = true}, 5ms), "Commit 0@10, TaskStopped");
  EXPECT_EQ(outlive_cancellation({.skip_failed_records = true}, 500ms), "Commit 0@20, TaskStopped");
  EXPECT_EQ(outlive_cancellation({.commit_timeout = 20s, .skip_failed_records = true}, 0s), "Commit 0@20, TaskStopped");
}

TEST(Stopping, InConnectCommitsAfterACancelledSendOnlyInOldVersions) {
  const auto cancel_while_blocked = [](bool is_old) {
    Script script({.skip_failed_records = true, .outlives_cancellation = true, .commits_after_aborted_send = is_old});
    script.send(span(0, 9));
    script.tell(Polled{{span(10, 19)}});
    script.tell(QueueFull{});
    script.tell(Stop{});
    EXPECT_EQ(script.until(5s), "[5] Close 0");
    script.tell(SendFailed{span(0, 9), "closed"});
    return script.tell(Closed{});
  };
  EXPECT_EQ(cancel_while_blocked(false), "TaskStopped");
  EXPECT_EQ(cancel_while_blocked(true), "Commit 0@10, TaskStopped");
}

TEST(Stopping, InConnectCommitsWhenAnEmptyPollEndsAfterTheCancellation) {
  Script script({.poll_timeout = 8s, .outlives_cancellation = true});
  script.copy(span(0, 9));
  script.tell(Stop{});
  EXPECT_EQ(script.until(5s), "[5] Close 0");
  EXPECT_EQ(script.tell(Closed{}), "Commit 0@10 in 3, TaskStopped");
}

TEST(Stopping, ShortensACloseAndThenHonoursAStartThatCameMeanwhile) {
  Script script;
  EXPECT_EQ(script.tell(Stop{}), "Close 30");
  EXPECT_EQ(script.tell(Start{{4}}), "");
  EXPECT_EQ(script.until(6s), "[5] Close 0");
  EXPECT_EQ(script.tell(Closed{}), "TaskStopped, Open");
  EXPECT_EQ(std::get<action::Open>(script.actions.at(1).what).partitions, std::vector{4});
}

TEST(Stopping, AgainWithdrawsAWaitingStart) {
  Script script;
  for (const auto& what : {What{Stop{}}, What{Start{{4}}}, What{Stop{}}}) script.tell(what);
  EXPECT_EQ(script.tell(Closed{}), "TaskStopped");
}

TEST(Stopping, LetsAPeriodicCommitEndFirst) {
  Script script;
  script.copy(span(0, 9));
  script.until(60s);
  script.copy(span(10, 19));
  EXPECT_EQ(script.tell(Stop{}), "");
  EXPECT_EQ(script.store(), "Ended 0 ok, Commit 0@20");
}

TEST(LagMeasurement, BlocksTheLoopOnceEachPeriod) {
  Script script({.lag_measurement = LagMeasurement{.period = 15s, .timeout = 6s}});
  script.copy(span(0, 9));
  script.until(15s);
  script.tell(Polled{{span(10, 19)}});
  EXPECT_EQ(script.tell(Queued{19, 10, 1000}), "ReadEndOffsets");
  EXPECT_EQ(script.tell(EndOffsetsRead{{{0, 50}, {1, 900}}}), "Lag 40, Poll");
  EXPECT_EQ(script.tell(Polled{}), "Poll");
  script.until(30s);
  EXPECT_EQ(script.tell(Polled{}), "ReadEndOffsets");
  EXPECT_EQ(script.until(40s), "[36] LagTimedOut, Poll");
  EXPECT_EQ(script.tell(EndOffsetsRead{}), "");
}

}  // namespace
}  // namespace mirrorlab::core
