#pragma once

#include <optional>

#include "models/clients/accumulator.hpp"

namespace mirrorlab::clients {

// An idempotent producer's numbering of one partition's batches, and its way back after a gap.
class Sequencer {
 public:
  // Whether the head of the queue may go now. If it may, it has its numbers.
  bool admit(BatchQueue& queue, std::int64_t producer, const Profile& profile);

  void acknowledged(const OpenBatch& batch);
  void will_retry() { recovering_ = true; }
  // Whether an OUT_OF_ORDER answer means that the broker lacks what it had acknowledged, rather than that an earlier
  // batch is still to be retried.
  [[nodiscard]] bool is_gap(const OpenBatch& batch) const;
  // Nobody knows whether this expired batch was written.
  void lost_track_of(const OpenBatch& batch);
  void start_new_epoch() { wants_new_epoch_ = true; }

 private:
  void renumber(BatchQueue& queue);

  int epoch_ = 0;
  std::int64_t next_ = 0;
  std::int64_t acknowledged_ = 0;
  std::optional<std::int64_t> unresolved_until_;
  bool wants_new_epoch_ = false;
  bool recovering_ = false;
};

}  // namespace mirrorlab::clients
