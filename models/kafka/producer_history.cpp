#include "models/kafka/producer_history.hpp"

#include <algorithm>

namespace mirrorlab::kafka {
namespace {

constexpr std::size_t remembered_batches = 5;

}  // namespace

ProducerHistory::Verdict ProducerHistory::judge(const Sequence& sequence, Count count) const {
  const auto found = producers_.find(sequence.producer);
  if (found == producers_.end() || found->second.empty()) return {};  // An unknown producer may start anywhere.
  const auto& entries = found->second;
  for (auto index = entries.size() - std::min(entries.size(), remembered_batches); index < entries.size(); ++index) {
    if (entries[index].sequence == sequence && entries[index].count == count &&
        sequence.epoch == entries.back().sequence.epoch) {
      return {.duplicate_ends = entries[index].end};
    }
  }
  const Entry& last = entries.back();
  if (sequence.epoch < last.sequence.epoch) return {Error::invalid_producer_epoch};
  const auto expected = sequence.epoch > last.sequence.epoch ? 0 : last.sequence.first + last.count;
  return {sequence.first == expected ? Error::none : Error::out_of_order_sequence};
}

void ProducerHistory::add(const Sequence& sequence, Count count, Offset end) {
  producers_[sequence.producer].push_back({sequence, count, end});
}

void ProducerHistory::truncate(Offset end) {
  for (auto& [producer, entries] : producers_) {
    while (!entries.empty() && entries.back().end > end) entries.pop_back();
  }
}

void ProducerHistory::forget_below(Offset settled) {
  for (auto& [producer, entries] : producers_) {
    while (entries.size() > remembered_batches && entries[remembered_batches].end <= settled) entries.pop_front();
  }
}

}  // namespace mirrorlab::kafka
