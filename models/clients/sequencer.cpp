#include "models/clients/sequencer.hpp"

#include <algorithm>

namespace mirrorlab::clients {

bool Sequencer::admit(BatchQueue& queue, std::int64_t producer, const Profile& profile) {
  OpenBatch& head = *queue.waiting.front();
  if (unresolved_until_ && queue.sent.empty() && !head.sequence.present()) {
    wants_new_epoch_ = wants_new_epoch_ || acknowledged_ != next_;
    unresolved_until_.reset();
  }
  if (wants_new_epoch_) renumber(queue);

  if (profile.idempotent_records_in_flight > 0) {
    recovering_ = recovering_ && !queue.sent.empty();
    Count in_flight = 0;
    for (const auto& batch : queue.sent) in_flight += batch->count;
    if (recovering_ || in_flight >= profile.idempotent_records_in_flight) return false;
  } else if (head.sequence.present()) {
    return std::ranges::none_of(queue.sent,
                                [&](const auto& batch) { return batch->sequence.first < head.sequence.first; });
  }
  if (head.sequence.present()) return true;
  if (unresolved_until_) return false;
  head.sequence = {producer, epoch_, next_};
  next_ += head.count;
  return true;
}

void Sequencer::renumber(BatchQueue& queue) {
  std::vector<OpenBatch*> numbered;
  for (const auto& batch : queue.sent) numbered.push_back(batch.get());
  for (const auto& batch : queue.waiting) {
    if (!batch->sequence.present()) break;
    numbered.push_back(batch.get());
  }
  std::ranges::sort(numbered, {}, [](const OpenBatch* batch) { return batch->sequence.first; });
  ++epoch_;
  next_ = acknowledged_ = 0;
  for (OpenBatch* batch : numbered) {
    batch->sequence.epoch = epoch_;
    batch->sequence.first = next_;
    batch->renumbered = true;
    next_ += batch->count;
  }
  unresolved_until_.reset();
  wants_new_epoch_ = false;
}

void Sequencer::acknowledged(const OpenBatch& batch) {
  if (batch.sequence.epoch == epoch_) acknowledged_ = std::max(acknowledged_, batch.sequence.first + batch.count);
}

bool Sequencer::is_gap(const OpenBatch& batch) const {
  if (unresolved_until_) return batch.sequence.first == *unresolved_until_;
  return !batch.renumbered && batch.sequence.first == acknowledged_;
}

void Sequencer::lost_track_of(const OpenBatch& batch) {
  unresolved_until_ = std::max(unresolved_until_.value_or(0), batch.sequence.first + batch.count);
}

}  // namespace mirrorlab::clients
