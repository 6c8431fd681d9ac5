#include "base/error.hpp"
#include "tests/replicator/core/script.hpp"

namespace mirrorlab::core::scripted {
namespace {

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
}  // namespace mirrorlab::core::scripted
