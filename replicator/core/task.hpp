#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replicator/core/ack_tracker.hpp"
#include "replicator/core/config.hpp"
#include "replicator/core/flush.hpp"
#include "replicator/core/turn.hpp"

namespace mirrorlab::core {

// One generation of a task, from Open to Closed: the thread that polls and sends, and how it ends.
class Task {
 public:
  Task(const Config& config, const std::vector<PartitionId>& partitions, const Turn& turn);
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;

  // Any event but Start.
  void handle(const Turn& turn, const Event& event);
  void handle_deadline(const Turn& turn);
  [[nodiscard]] Instant deadline() const;

  // The periodic commit. The final one runs on the task's own thread.
  void commit(const Turn& turn) { flush_.begin(turn); }
  [[nodiscard]] bool holds_committer() const { return flush_.active() && phase_ != Phase::committing; }
  [[nodiscard]] std::optional<std::int64_t> orphaned_write() const { return flush_.orphan(); }
  [[nodiscard]] bool wants_commits() const { return !stopping_ && !failed_at_; }

  [[nodiscard]] bool stopping() const { return stopping_; }
  [[nodiscard]] bool closed() const { return phase_ == Phase::closed; }
  [[nodiscard]] std::optional<Instant> failed_at() const { return failed_at_; }

 private:
  enum class Phase {
    opening,
    polling,
    sending,
    blocked,    // The producer's queue is full.
    measuring,  // Reading the source's end offsets.
    draining,   // From here on the task is ending. It waits for outstanding records,
    yielding,   // then for a periodic commit to end,
    committing,
    closing,
    closed,
  };

  void on(const Turn& turn, const event::Stop& stop);
  void on(const Turn& turn, const event::Opened& opened);
  void on(const Turn& turn, const event::Polled& polled);
  void on(const Turn& turn, const event::Queued& queued);
  void on(const Turn& turn, const event::QueueFull& full);
  void on(const Turn& turn, const event::QueueHasRoom& room);
  void on(const Turn& turn, const event::Acked& acked);
  void on(const Turn& turn, const event::SendFailed& failed);
  void on(const Turn& turn, const event::Committed& committed);
  void on(const Turn& turn, const event::EndOffsetsRead& read);
  void on(const Turn& turn, const event::Closed& closed);
  void on(const Turn& turn, const event::Broke& broke);

  void poll(const Turn& turn);
  void send_next(const Turn& turn);
  void end_measurement(const Turn& turn);
  void fail(const Turn& turn);
  void begin_ending(const Turn& turn);
  void begin_yielding(const Turn& turn);
  void continue_ending(const Turn& turn);
  void cancel(const Turn& turn);
  void commit_before_cancellation(const Turn& turn);
  void plan_last_commit(const Turn& turn);
  void enter(Phase phase, Instant until = Instant::max());

  const Config& config_;
  AckTracker acks_;
  Flush flush_;
  Phase phase_ = Phase::opening;
  Instant phase_deadline_ = Instant::max();
  std::vector<Span> unsent_;  // Of the last poll, the oldest last.
  Instant measured_at_;
  Instant poll_ends_at_;
  std::optional<std::string> send_error_;  // The first, which the thread throws when it next looks.
  std::optional<Instant> failed_at_;
  bool stopping_ = false;
  bool cancelled_ = false;
  Instant cancel_at_ = Instant::max();
  Instant interim_commit_at_ = Instant::max();
  std::optional<Duration> last_commit_in_;  // Of a task that outlives its cancellation.
  std::optional<Duration> last_commit_patience_;
  bool skips_aborted_ = false;
};

}  // namespace mirrorlab::core
