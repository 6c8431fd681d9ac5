#pragma once

#include <optional>
#include <string>
#include <vector>

#include "replicator/core/ack_tracker.hpp"
#include "replicator/core/config.hpp"
#include "replicator/core/turn.hpp"

namespace mirrorlab::core {

inline constexpr const char* previous_flush_phrase = "Timed out while waiting for previous offset flush to complete";

// A task's commit in progress: the wait for acknowledgements, where the style has one, and then the write.
class Flush {
 public:
  Flush(const Config& config, AckTracker& acks, Generation generation);

  // Ends at once, and silently, if there is nothing to write.
  void begin(const Turn& turn);
  void acknowledged(const Turn& turn);
  void committed(const Turn& turn, const event::Committed& answer);
  void time_out(const Turn& turn);
  // The task is cancelled. A write that is under way is left to land or not.
  void abandon(const Turn& turn);
  // A cancelled task's last write, whose answer nobody waits for.
  void leave_behind(const Turn& turn, Duration delay, std::optional<Duration> patience);

  [[nodiscard]] bool active() const { return stage_ != Stage::idle; }
  // The write that it was oversleeping on when it was abandoned. Whichever thread waited for it still does.
  [[nodiscard]] std::optional<std::int64_t> orphan() const { return orphan_; }
  [[nodiscard]] bool waits_for_answer() const { return stage_ == Stage::writing && config_.oversleeps_write; }
  [[nodiscard]] Instant deadline() const {
    return active() && !waits_for_answer() ? began_ + config_.commit_timeout : Instant::max();
  }

 private:
  enum class Stage { idle, awaiting, writing };

  void end(const Turn& turn, std::string error);
  [[nodiscard]] std::string timeout_phrase() const;

  const Config& config_;
  AckTracker& acks_;
  Stage stage_ = Stage::idle;
  Instant began_;
  std::int64_t commit_;
  std::optional<std::int64_t> orphan_;
  std::vector<Position> positions_;
};

}  // namespace mirrorlab::core
