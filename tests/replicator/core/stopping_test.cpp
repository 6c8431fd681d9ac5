#include "tests/replicator/core/script.hpp"

namespace mirrorlab::core::scripted {
namespace {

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

void stop_with_ten_unanswered(Script& script) {
  script.copy(span(0, 9));
  script.send(span(10, 19));
  script.tell(Stop{});
}

TEST(Stopping, CommitsWhatItCanBeforeItIsCancelled) {
  Script script;
  stop_with_ten_unanswered(script);
  EXPECT_EQ(script.until(1h), "[4] Commit 0@10 [5] Close 0");
  EXPECT_EQ(script.tell(Acked{span(10, 19)}), "");
  EXPECT_EQ(script.tell(Closed{}), "TaskStopped");
}

TEST(Stopping, CommitsAgainIfItStillDrainsInTime) {
  Script script;
  stop_with_ten_unanswered(script);
  EXPECT_EQ(script.until(4500ms), "[4] Commit 0@10");
  script.store();
  EXPECT_EQ(script.tell(Acked{span(10, 19)}), "Commit 0@20");
}

TEST(Stopping, CommitsWhatItCanOnceAPeriodicCommitHasEnded) {
  const auto stop_during_a_commit = [](Script& script) {
    script.copy(span(0, 9));
    EXPECT_EQ(script.until(60500ms), "[60] Commit 0@10");
    script.copy(span(10, 19));
    script.send(span(20, 29));
    script.tell(Stop{});
    EXPECT_EQ(script.until(64800ms), "");
  };
  Script answered;
  stop_during_a_commit(answered);
  EXPECT_EQ(answered.store(), "Ended 4 ok, Commit 0@20");

  Script unanswered;
  stop_during_a_commit(unanswered);
  EXPECT_EQ(unanswered.until(1h),
            "[65] Ended 5 Timed out waiting to flush offsets to storage, Commit 0@20 [65.5] Close 0");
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

// Its periodic commit, of 60 s, is still unanswered at 100 s, and ten more records have been acknowledged.
void oversleep(Script& script) {
  script.copy(span(0, 9));
  EXPECT_EQ(script.until(100s), "[60] Commit 0@10");
  script.copy(span(10, 19));
}

TEST(Oversleeping, EndsOnlyWithTheAnswer) {
  Script stored({.oversleeps_write = true});
  oversleep(stored);
  EXPECT_EQ(stored.store(), "Ended 40 ok");

  Script refused({.oversleeps_write = true});
  oversleep(refused);
  EXPECT_EQ(refused.tell(Committed{refused.commit, Committed::Outcome::refused}),
            "Ended 40 Flush of offsets threw an unexpected exception");
  EXPECT_EQ(refused.until(160s), "[160] Commit 0@20");
}

TEST(Oversleeping, OfTheHeartbeatTaskHoldsUpTheOthersButNotTheirLastCommit) {
  const auto held_up = [](Script& script) {
    script.copy(span(0, 9));
    script.until(100s);
    EXPECT_EQ(script.commit, 1);  // The heartbeat task's, and no other.
  };
  const Config config{.oversleeps_write = true, .heartbeat_task_lead = 500ms};
  Script answered(config);
  held_up(answered);
  answered.store(heartbeat_task);
  EXPECT_EQ(answered.until(101s), "[100] Commit 0@10");

  Script stopped(config);
  held_up(stopped);
  EXPECT_EQ(stopped.tell(Stop{}), "Commit 0@10");
}

TEST(Oversleeping, HoldsTheCommitterEvenWhenItsTaskIsGone) {
  Script script({.oversleeps_write = true});
  oversleep(script);
  const auto overslept = script.commit;
  script.tell(Stop{});
  script.until(106s);
  script.tell(Closed{});
  script.tell(Start{{0}});
  script.tell(Opened{});
  script.copy(span(10, 19));
  EXPECT_EQ(script.until(200s), "");
  script.tell(Committed{overslept});
  EXPECT_EQ(script.until(201s), "[200] Commit 0@20");
}

TEST(Oversleeping, CostsAnEndingTaskItsLastCommit) {
  Script script({.shutdown_timeout = 1min, .oversleeps_write = true});
  oversleep(script);
  script.tell(Stop{});
  EXPECT_EQ(script.until(106s),
            "[105] Ended 5 Timed out while waiting for previous offset flush to complete, Close 30");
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

}  // namespace
}  // namespace mirrorlab::core::scripted
