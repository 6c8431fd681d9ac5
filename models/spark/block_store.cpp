#include "models/spark/block_store.hpp"

#include <vector>

namespace mirrorlab::spark {
namespace {

// Spark never evicts a partition for another of the same RDD, or a scan would push out what it needs next.
bool may_evict(const BlockStore::Block& newcomer, const BlockStore::Block& old) {
  return newcomer.rdd == BlockStore::received || newcomer.rdd != old.rdd;
}

}  // namespace

bool BlockStore::can_make_room(const Block& block) const {
  Bytes room = capacity_ - used_;
  for (auto old = in_memory_.begin(); room < block.size && old != in_memory_.end(); ++old) {
    if (may_evict(block, *old)) room += old->size;
  }
  return room >= block.size;
}

Bytes BlockStore::put(const Block& block) {
  if (!can_make_room(block)) {
    if (block.rdd != received) return 0;
    entries_[block.id] = {on_disk_.insert(on_disk_.end(), block), Place::disk};
    return block.size;
  }
  Bytes spilled = 0;
  for (auto next = in_memory_.begin(); used_ + block.size > capacity_;) {
    const auto old = next++;
    if (!may_evict(block, *old)) continue;
    if (old->rdd != received) {
      remove(old->id);
      continue;
    }
    used_ -= old->size;
    spilled += old->size;
    entries_[old->id].place = Place::disk;
    on_disk_.splice(on_disk_.end(), in_memory_, old);
  }
  used_ += block.size;
  entries_[block.id] = {in_memory_.insert(in_memory_.end(), block), Place::memory};
  return spilled;
}

void BlockStore::touch(BlockId id) {
  if (find(id) == Place::memory) in_memory_.splice(in_memory_.end(), in_memory_, entries_[id].block);
}

void BlockStore::remove(BlockId id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) return;
  const auto [block, place] = found->second;
  if (place == Place::memory) used_ -= block->size;
  (place == Place::memory ? in_memory_ : on_disk_).erase(block);
  entries_.erase(found);
}

void BlockStore::remove_older_than(Instant instant) {
  std::vector<BlockId> old;
  for (const auto& [id, entry] : entries_) {
    if (entry.block->stored < instant) old.push_back(id);
  }
  for (const BlockId id : old) remove(id);
}

BlockStore::Place BlockStore::find(BlockId id) const {
  const auto found = entries_.find(id);
  return found == entries_.end() ? Place::nowhere : found->second.place;
}

}  // namespace mirrorlab::spark
