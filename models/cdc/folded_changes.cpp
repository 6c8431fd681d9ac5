#include "models/cdc/folded_changes.hpp"

#include <algorithm>

namespace mirrorlab::cdc {

// Each place has a phase of its own, so that slow partitions do not all come in one round.
Count FoldedChanges::Block::taken_of(std::size_t place, Count after_rounds) const {
  const Count all = totals[place].count();
  if (after_rounds == rounds) return all;
  const double phase = ratio(std::ssize(totals) - 1 - static_cast<Count>(place), std::ssize(totals));
  return std::min(all, static_cast<Count>(static_cast<double>(all) * ratio(after_rounds, rounds) + phase));
}

void FoldedChanges::append(const kafka::Records& records) {
  count_ += records.count();
  if (join_last_block(records)) return;
  blocks_.push_back({{records}});
  last_block_.clear();
  last_block_[records.origin.stream] = {0, 1};
  ++rounds_;
}

bool FoldedChanges::join_last_block(const kafka::Records& records) {
  if (blocks_.empty() || blocks_.back().rounds_taken > 0) return false;
  Block& block = blocks_.back();
  const auto [found, is_new] = last_block_.try_emplace(records.origin.stream, Entry{block.totals.size(), block.rounds});
  if (is_new) {
    block.totals.push_back(records);
    return true;
  }
  Entry& entry = found->second;
  if (!block.totals[entry.place].leads_into(records)) return false;
  // A round ends when a partition comes up again.
  if (entry.last_round == block.rounds) {
    if (block.rounds >= rounds_ / fewest_blocks) return false;
    ++block.rounds;
    ++rounds_;
  }
  entry.last_round = block.rounds;
  block.totals[entry.place].extend(records);
  return true;
}

void FoldedChanges::take_round(const Visit& visit) {
  Block& block = blocks_.front();
  for (std::size_t place = 0; place < block.totals.size(); ++place) {
    const Count before = block.taken_of(place, block.rounds_taken);
    const Count count = block.taken_of(place, block.rounds_taken + 1) - before;
    count_ -= count;
    if (count > 0) visit(block.totals[place].slice(before, count));
  }
  --rounds_;
  if (++block.rounds_taken == block.rounds) blocks_.pop_front();
}

void FoldedChanges::for_each(const Visit& visit) const {
  for (const Block& block : blocks_) {
    for (std::size_t place = 0; place < block.totals.size(); ++place) {
      const kafka::Records& total = block.totals[place];
      const Count taken = block.taken_of(place, block.rounds_taken);
      if (taken < total.count()) visit(total.slice(taken, total.count() - taken));
    }
  }
}

}  // namespace mirrorlab::cdc
