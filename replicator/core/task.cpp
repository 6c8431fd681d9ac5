#include "replicator/core/task.hpp"

#include <algorithm>
#include <type_traits>

#include "base/error.hpp"

namespace mirrorlab::core {
namespace {

constexpr Duration producer_close_timeout = 30s;  // Fixed in Connect.
constexpr Duration time_to_abort = 30ms;          // From a cancellation until the producer has failed its records.

}  // namespace

Task::Task(const Config& config, const std::vector<PartitionId>& partitions, const Turn& turn)
    : config_(config), acks_(partitions), flush_(config, acks_, turn.generation), measured_at_(turn.now) {
  turn.emit(action::Open{partitions});
}

void Task::handle(const Turn& turn, const Event& event) {
  std::visit(
      [&]<typename What>(const What& what) {
        if constexpr (!std::is_same_v<What, event::Start>) this->on(turn, what);
      },
      event.what);
  continue_ending(turn);
}

void Task::handle_deadline(const Turn& turn) {
  // Cancellation comes first: by default it falls due together with the end of the wait for outstanding records.
  if (cancel_at_ <= turn.now) cancel(turn);
  if (flush_.deadline() <= turn.now) flush_.time_out(turn);
  if (phase_ == Phase::measuring && phase_deadline_ <= turn.now) {
    turn.emit(action::LagMeasurementTimedOut{});
    end_measurement(turn);
  }
  continue_ending(turn);
}

Instant Task::deadline() const {
  const Instant commit = flush_.active() ? flush_.deadline() : interim_commit_at_;
  return std::min({cancel_at_, commit, phase_deadline_});
}

void Task::on(const Turn& turn, const event::Stop& /*stop*/) {
  if (stopping_) return;
  stopping_ = true;
  cancel_at_ = turn.now + config_.shutdown_timeout;
  if (!config_.outlives_cancellation && config_.commit_style == CommitStyle::acknowledged_prefix)
    interim_commit_at_ = cancel_at_ - config_.shutdown_timeout / 5;
  // A thread that is sending goes on to the end of what it polled.
  if (phase_ == Phase::measuring || (phase_ == Phase::polling && !config_.outlives_cancellation)) begin_ending(turn);
}

void Task::on(const Turn& turn, const event::Opened& /*opened*/) {
  if (phase_ == Phase::opening) poll(turn);
}

void Task::on(const Turn& turn, const event::Polled& polled) {
  if (phase_ != Phase::polling) return;
  unsent_.assign(polled.spans.rbegin(), polled.spans.rend());
  std::erase_if(unsent_, [](const Span& span) { return span.count == 0; });
  send_next(turn);
}

void Task::on(const Turn& turn, const event::Queued& queued) {
  if (phase_ != Phase::sending) return;
  auto& span = unsent_.back();
  ensure(queued.count > 0 && queued.count <= span.count, "the producer takes some of the records that it is offered");
  if (queued.count == span.count) {
    acks_.taken(span.partition, span.last);
    unsent_.pop_back();
  } else {
    acks_.taken(span.partition, queued.last);
    span = {span.partition, queued.last + 1, span.last, span.count - queued.count, span.bytes - queued.bytes};
    acks_.withdrawn(span);
    flush_.acknowledged(turn);
  }
  send_next(turn);
}

void Task::on(const Turn& turn, const event::QueueFull& /*full*/) {
  if (phase_ != Phase::sending) return;
  acks_.withdrawn(unsent_.back());
  flush_.acknowledged(turn);
  enter(Phase::blocked);
  if (send_error_) fail(turn);
}

void Task::on(const Turn& turn, const event::QueueHasRoom& /*room*/) {
  if (phase_ == Phase::blocked) send_next(turn);
}

void Task::on(const Turn& turn, const event::Acked& acked) {
  if (phase_ >= Phase::closing) return;
  acks_.acknowledged(acked.span);
  flush_.acknowledged(turn);
}

void Task::on(const Turn& turn, const event::SendFailed& failed) {
  // Closing fails what is left, and the next start sends it again.
  if (phase_ >= Phase::closing && !skips_aborted_) return;
  if (config_.skip_failed_records) {
    turn.emit(action::RecordsSkipped{failed.span, failed.error});
    acks_.acknowledged(failed.span);
    flush_.acknowledged(turn);
    return;
  }
  if (!send_error_) send_error_ = failed.error;
  if (!config_.commit_on_failure) fail(turn);
}

void Task::on(const Turn& turn, const event::Committed& committed) { flush_.committed(turn, committed); }

void Task::on(const Turn& turn, const event::EndOffsetsRead& read) {
  if (phase_ != Phase::measuring) return;
  turn.emit(action::LagMeasured{acks_.lag(read.ends)});
  end_measurement(turn);
}

void Task::on(const Turn& turn, const event::Closed& /*closed*/) {
  if (phase_ != Phase::closing) return;
  if (last_commit_in_) flush_.leave_behind(turn, *last_commit_in_, last_commit_patience_);
  enter(Phase::closed);
}

// No record is skipped for this, and there is nothing to wait for before the last commit.
void Task::on(const Turn& turn, const event::Broke& broke) {
  if (phase_ >= Phase::closing) return;
  if (!failed_at_) {
    send_error_ = send_error_.value_or(broke.error);
    fail(turn);
  }
  if (phase_ == Phase::draining) begin_yielding(turn);
}

// The top of the loop. Only here does the thread pass acknowledgements on, so a blocked task commits nothing new.
void Task::poll(const Turn& turn) {
  if (stopping_) {
    begin_ending(turn);
  } else if (send_error_) {
    fail(turn);
  } else {
    if (config_.commit_style == CommitStyle::acknowledged_prefix) acks_.collect_acknowledged();
    enter(Phase::polling);
    poll_ends_at_ = turn.now + config_.poll_timeout;
    turn.emit(action::Poll{config_.poll_timeout});
  }
}

void Task::send_next(const Turn& turn) {
  const auto& measurement = config_.lag_measurement;
  if (send_error_) {
    fail(turn);
  } else if (!unsent_.empty()) {
    acks_.offered(unsent_.back());
    enter(Phase::sending);
    turn.emit(action::Send{unsent_.back()});
  } else if (measurement && !stopping_ && turn.now - measured_at_ >= measurement->period) {
    enter(Phase::measuring, turn.now + measurement->timeout);
    turn.emit(action::ReadEndOffsets{});
  } else {
    poll(turn);
  }
}

void Task::end_measurement(const Turn& turn) {
  measured_at_ = turn.now;
  poll(turn);
}

void Task::fail(const Turn& turn) {
  failed_at_ = turn.now;
  turn.emit(action::TaskFailed{*send_error_});
  if (!config_.commit_on_failure) {
    cancel(turn);
  } else if (phase_ < Phase::draining) {
    begin_ending(turn);
  }
}

void Task::begin_ending(const Turn& turn) {
  if (config_.commit_style == CommitStyle::all_or_nothing) {
    begin_yielding(turn);  // Such a commit does its own waiting.
  } else {
    enter(Phase::draining, turn.now + config_.commit_timeout);
  }
}

// A periodic commit that has a timeout of its own ends by then.
void Task::begin_yielding(const Turn& turn) { enter(Phase::yielding, turn.now + config_.commit_timeout); }

void Task::continue_ending(const Turn& turn) {
  if (phase_ == Phase::draining && (acks_.outstanding() == 0 || phase_deadline_ <= turn.now)) begin_yielding(turn);
  if (phase_ == Phase::yielding && flush_.waits_for_answer() && phase_deadline_ <= turn.now) {
    flush_.abandon(turn);
    turn.emit(action::CommitEnded{config_.commit_timeout, previous_flush_phrase});
    enter(Phase::committing);
  }
  if (phase_ == Phase::yielding && !flush_.active()) {
    enter(Phase::committing);
    if (config_.commit_style == CommitStyle::acknowledged_prefix) acks_.collect_acknowledged();
    flush_.begin(turn);
  }
  if (interim_commit_at_ <= turn.now && !flush_.active()) commit_before_cancellation(turn);
  if (phase_ == Phase::committing && !flush_.active()) {
    enter(Phase::closing);
    turn.emit(action::Close{producer_close_timeout});
  }
}

void Task::cancel(const Turn& turn) {
  cancel_at_ = Instant::max();
  if (cancelled_) return;
  cancelled_ = true;
  if (config_.outlives_cancellation) plan_last_commit(turn);
  flush_.abandon(turn);
  enter(Phase::closing);
  turn.emit(action::Close{});
}

// It may never get to its last commit.
void Task::commit_before_cancellation(const Turn& turn) {
  interim_commit_at_ = Instant::max();
  if (phase_ >= Phase::committing) return;
  acks_.collect_acknowledged();
  flush_.begin(turn);
}

// A poll that has been empty for so long is taken to stay empty.
void Task::plan_last_commit(const Turn& turn) {
  const bool is_sending = phase_ == Phase::sending || phase_ == Phase::blocked;
  if (phase_ >= Phase::committing || phase_ == Phase::opening || (is_sending && !config_.commits_after_aborted_send))
    return;
  const Instant wait_begins = phase_ == Phase::polling ? std::max(poll_ends_at_, turn.now) : turn.now;
  Instant wait_ends = phase_ == Phase::draining ? phase_deadline_ : wait_begins + config_.commit_timeout;
  if (phase_ == Phase::yielding || acks_.outstanding() == 0) wait_ends = wait_begins;
  const bool waits_on = wait_ends > turn.now + time_to_abort;
  skips_aborted_ = waits_on && config_.skip_failed_records;
  last_commit_in_ = (waits_on && !skips_aborted_ ? wait_ends : wait_begins) - turn.now;
  // A real committer may be stuck on another task instead, so a loss is never waved away.
  if (flush_.waits_for_answer() && !skips_aborted_)
    last_commit_patience_ = phase_ == Phase::yielding ? phase_deadline_ - turn.now : config_.commit_timeout;
}

void Task::enter(Phase phase, Instant until) {
  phase_ = phase;
  phase_deadline_ = until;
}

}  // namespace mirrorlab::core
