#include "models/kafka/fetch_session.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "base/prefetch.hpp"
#include "models/kafka/broker.hpp"
#include "models/kafka/replica.hpp"

namespace mirrorlab::kafka {
namespace {

void prefetch_replicas(std::span<FetchSlot* const> slots) {
  boost::container::small_vector<Replica*, 64> replicas;
  for (const FetchSlot* slot : slots) replicas.push_back(slot->replica);
  Replica::prefetch_leaders({replicas.data(), replicas.size()});
}

// Enough to tell whether they can be read, and how far.
void prefetch_positions(const std::vector<FetchSlot*>& slots) {
  for (const FetchSlot* slot : slots) {
    if (slot->replica != nullptr) slot->replica->prefetch_position();
  }
  for (const FetchSlot* slot : slots) {
    if (slot->replica != nullptr) prefetch(slot->replica->log());
  }
}

}  // namespace

FetchSession::~FetchSession() {
  for (FetchSlot& slot : slots_) {
    if (slot.replica != nullptr) slot.replica->unwatch(slot);
  }
}

FetchSlot& FetchSession::slot_for(int partition, int follower) {
  const auto found = std::ranges::lower_bound(by_partition_, partition, {}, &std::pair<int, FetchSlot*>::first);
  if (found != by_partition_.end() && found->first == partition) return *found->second;
  FetchSlot& slot = slots_.emplace_back();
  slot.session = this;
  slot.replica = broker_.replica_of(partition);
  if (slot.replica != nullptr) {
    slot.place = slot.replica->partition().place_of(follower);
    slot.replica->watch(slot);
  }
  by_partition_.emplace(found, partition, &slot);
  return slot;
}

void FetchSession::begin(const FetchRequest& request) {
  last_request_ = broker_.now();
  if (request.lists_all) {
    for (FetchSlot& slot : slots_) slot.active = slot.marked = false;
    marked_.clear();
  }
  for (const int partition : request.forgotten) slot_for(partition, request.follower).active = false;
  boost::container::small_vector<FetchSlot*, 64> slots;
  for (const auto& part : request.parts) slots.push_back(&slot_for(part.partition, request.follower));
  prefetch_replicas({slots.data(), slots.size()});
  for (std::size_t index = 0; index < slots.size(); ++index) {
    FetchSlot& slot = *slots[index];
    const auto& part = request.parts[index];
    slot.wanted = part;
    slot.active = true;
    const bool readable = is_readable(slot);
    if (readable && slot.is_follower() && !slot.replica->note_fetch(slot.place, part.offset)) keep_checking(slot);
    if (!readable || part.offset < readable_end(slot)) mark(slot);
  }
  std::erase_if(checked_, [](FetchSlot* slot) {
    slot->checking = slot->active && is_readable(*slot) && !slot->replica->note_fetch(slot->place, slot->wanted.offset);
    return !slot->checking;
  });
}

Error FetchSession::refusal(const FetchSlot& slot) {
  if (slot.replica == nullptr) return Error::not_leader;
  const Replica& replica = *slot.replica;
  const int epoch = replica.state().leadership.epoch;
  if (slot.wanted.leader_epoch != no_epoch && slot.wanted.leader_epoch != epoch) {
    return slot.wanted.leader_epoch < epoch ? Error::fenced_leader_epoch : Error::unknown_leader_epoch;
  }
  if (!(slot.is_follower() ? replica.leads() : replica.serves_clients())) return Error::not_leader;
  const bool past_end = slot.wanted.offset > replica.end() && !divergence(slot);
  return past_end || slot.wanted.offset < replica.log().start() ? Error::offset_out_of_range : Error::none;
}

std::optional<EpochEnd> FetchSession::divergence(const FetchSlot& slot) {
  if (slot.wanted.last_epoch == no_epoch) return std::nullopt;
  const EpochEnd leaders = slot.replica->log().end_of_epoch(slot.wanted.last_epoch);
  if (leaders.epoch == slot.wanted.last_epoch && leaders.end >= slot.wanted.offset) return std::nullopt;
  return leaders;
}

Offset FetchSession::readable_end(const FetchSlot& slot) {
  return slot.is_follower() ? slot.replica->end() : slot.replica->high_watermark();
}

bool FetchSession::can_answer(const FetchRequest& request) const {
  prefetch_positions(marked_);
  Bytes available = 0;
  for (const FetchSlot* slot : marked_) {
    if (!slot->active) continue;
    if (!is_readable(*slot)) return true;
    if (slot->wanted.offset >= readable_end(*slot)) continue;
    if (request.min_bytes <= 1) return true;
    const Bytes waiting = slot->replica->log().bytes_between(slot->wanted.offset, readable_end(*slot));
    available += std::min(waiting, request.partition_max_bytes);
  }
  return available >= request.min_bytes;
}

FetchResponse::Part FetchSession::refuse(FetchSlot& slot) const {
  slot.active = false;
  FetchResponse::Part part{.partition = slot.wanted.partition, .error = refusal(slot), .from = slot.wanted.offset};
  if (part.error == Error::none) part.diverged = divergence(slot);
  if (part.error == Error::not_leader || part.error == Error::fenced_leader_epoch)
    part.hint = broker_.hint(part.partition);
  if (part.error == Error::offset_out_of_range && slot.is_follower()) {
    // A follower that retention has overtaken starts again from the leader's first record.
    part.log = slot.replica->shared_log();
    part.end = part.high_watermark = part.log->start();
  }
  return part;
}

FetchResponse FetchSession::answer(const FetchRequest& request, Bytes& cold_bytes) {
  sleeping_ = false;
  FetchResponse response;
  response.parts.reserve(marked_.size());
  const Bytes most = std::min(request.max_bytes, broker_.config().fetch_max_bytes);
  std::erase_if(marked_, [&](FetchSlot* slot) {
    slot->marked = false;
    if (!slot->active) return true;
    if (!is_readable(*slot)) {
      response.parts.push_back(refuse(*slot));
      return true;
    }
    const Replica& replica = *slot->replica;
    const Offset from = slot->wanted.offset;
    const Bytes limit = std::min(request.partition_max_bytes, most - response.size);
    const auto read = replica.log().read(from, readable_end(*slot), limit, response.size == 0);
    if (read.end == from) {
      // Left out of a full response: it stays at the front for the next one.
      slot->marked = from < readable_end(*slot);
      if (!slot->is_follower() || slot->reported_high_watermark == replica.high_watermark()) return !slot->marked;
    }
    auto& part = response.parts.emplace_back();
    part.partition = slot->wanted.partition;
    part.from = from;
    part.end = read.end;
    part.size = read.size;
    part.high_watermark = slot->reported_high_watermark = replica.high_watermark();
    if (slot->is_follower()) {
      part.log = replica.shared_log();
    } else {
      part.pieces = replica.log().pieces(from, read.end);
      part.last_epoch = replica.log().epoch_before(read.end);
    }
    response.size += read.size;
    if (read.end < readable_end(*slot) && !broker_.has_cached(replica, from)) cold_bytes += read.size;
    return !slot->marked;
  });
  return response;
}

}  // namespace mirrorlab::kafka
