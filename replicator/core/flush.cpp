#include "replicator/core/flush.hpp"

#include <fmt/core.h>

#include <utility>

namespace mirrorlab::core {
namespace {

// Each generation numbers its commits from its own range, so that no two of a worker share a number.
constexpr std::int64_t commits_per_generation = std::int64_t{1} << 32U;

}  // namespace

Flush::Flush(const Config& config, AckTracker& acks, Generation generation)
    : config_(config), acks_(acks), commit_(generation * commits_per_generation) {}

void Flush::begin(const Turn& turn) {
  if (config_.commit_style == CommitStyle::all_or_nothing) acks_.collect_taken();
  positions_ = acks_.unstored();
  if (positions_.empty()) return;
  began_ = turn.now;
  stage_ = Stage::awaiting;
  acknowledged(turn);
}

void Flush::acknowledged(const Turn& turn) {
  if (stage_ != Stage::awaiting || acks_.awaiting()) return;
  stage_ = Stage::writing;
  turn.emit(action::Commit{++commit_, positions_});
}

void Flush::committed(const Turn& turn, const event::Committed& answer) {
  if (stage_ != Stage::writing || answer.commit != commit_) return;
  using enum event::Committed::Outcome;
  if (answer.outcome == timed_out) return time_out(turn);
  if (answer.outcome == refused) return end(turn, "Flush of offsets threw an unexpected exception");
  acks_.stored(positions_);
  end(turn, "");
}

void Flush::time_out(const Turn& turn) { end(turn, timeout_phrase()); }

void Flush::abandon(const Turn& turn) {
  if (stage_ == Stage::awaiting) time_out(turn);
  if (waits_for_answer()) orphan_ = commit_;
  stage_ = Stage::idle;
}

void Flush::leave_behind(const Turn& turn, Duration delay, std::optional<Duration> patience) {
  acks_.collect_acknowledged();
  if (auto positions = acks_.unstored(); !positions.empty())
    turn.emit(action::Commit{++commit_, std::move(positions), delay, patience});
}

void Flush::end(const Turn& turn, std::string error) {
  stage_ = Stage::idle;
  turn.emit(action::CommitEnded{turn.now - began_, std::move(error)});
}

std::string Flush::timeout_phrase() const {
  if (stage_ == Stage::awaiting) {
    return fmt::format("Failed to flush, timed out while waiting for producer to flush outstanding {} messages",
                       acks_.awaited_records());
  }
  return "Timed out waiting to flush offsets to storage";
}

}  // namespace mirrorlab::core
