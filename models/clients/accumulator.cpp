#include "models/clients/accumulator.hpp"

#include <algorithm>
#include <utility>

namespace mirrorlab::clients {
namespace {

// Deadlines are checked once a second, so a finer record would only cost time.
constexpr Duration arrival_step = 100ms;

void note_arrival(OpenBatch& batch, Instant now) {
  const Instant last = batch.arrivals.empty() ? batch.created : batch.arrivals.back().at;
  if (now >= last + arrival_step) batch.arrivals.push_back({now, batch.count});
}

}  // namespace

using kafka::batch_header_size;
using kafka::Piece;
using kafka::Records;

Accumulator::Accumulator(const settings::ProducerConfig& config, const Profile& profile, const std::vector<int>& topics)
    : config_(config), profile_(profile), queues_(topics.size()) {
  for (std::size_t partition = 0; partition < topics.size(); ++partition) {
    queues_[partition].topic = topics[partition];
    if (topics[partition] >= std::ssize(estimated_ratios_)) estimated_ratios_.resize(topics[partition] + 1, 1.0);
  }
}

BatchPointer Accumulator::begin_batch(int partition, const Records& first, Instant now) const {
  auto batch = std::make_shared<OpenBatch>();
  batch->partition = partition;
  batch->compressed = config_.compression != settings::Compression::none;
  batch->size = batch_header_size;
  batch->created = batch->last_attempt = now;
  if (profile_.pools_batches) {
    batch->limit = std::max(config_.batch_size, upper_bound(first));
    if (batch->compressed) batch->estimated_ratio = estimated_ratios_[queues_[partition].topic] * 1.05;
  } else {
    batch->limit = std::min(config_.batch_size, config_.max_request_size);
  }
  return batch;
}

// The records already in count at their estimated size, and the next at its full size.
Count Accumulator::room_in(const OpenBatch& batch, const Records& records) const {
  if (batch.sealed) return 0;
  const auto each = static_cast<double>(records.encoded_size());
  const double spare = static_cast<double>(batch.limit - batch_header_size) -
                       static_cast<double>(batch.encoded) * batch.estimated_ratio - each;
  const Count fitting = spare < 0 ? 0 : 1 + static_cast<Count>(spare / (each * batch.estimated_ratio));
  return std::min(std::max<Count>(fitting, batch.count == 0 ? 1 : 0), config_.batch_records - batch.count);
}

void Accumulator::add(OpenBatch& batch, const Piece& piece) const {
  const Bytes encoded = piece.count() * piece.records.encoded_size();
  kafka::join_onto(batch.pieces, piece);
  batch.count += piece.count();
  batch.encoded += encoded;
  const bool shrinks = config_.compression != settings::Compression::none;
  batch.compressed_records += static_cast<double>(encoded) / (shrinks ? piece.records.compression_ratio : 1);
  batch.size = batch_header_size + static_cast<Bytes>(batch.compressed_records);
}

void Accumulator::reserve(OpenBatch& batch, Bytes size) {
  batch.reserved += size;
  reserved_ += size;
  most_reserved_ = std::max(most_reserved_, reserved_);
}

bool Accumulator::has_room(const Records& records) const {
  const Bytes needed = profile_.pools_batches ? std::max(config_.batch_size, upper_bound(records)) : records.size;
  return reserved_ + needed <= config_.buffer_memory && records_ < config_.buffer_records;
}

Count Accumulator::append(int partition, const Piece& piece, Instant now) {
  BatchQueue& queue = queues_[partition];
  Count taken = 0;
  while (taken < piece.count()) {
    Count count = queue.waiting.empty() ? 0 : room_in(*queue.waiting.back(), piece.records);
    if ((count == 0 || !profile_.pools_batches) && !has_room(piece.records)) break;
    if (count == 0) {
      OpenBatch& fresh = *queue.waiting.emplace_back(begin_batch(partition, piece.records, now));
      if (profile_.pools_batches) reserve(fresh, fresh.limit);
      count = room_in(fresh, piece.records);
    }
    OpenBatch& batch = *queue.waiting.back();
    count = std::min(count, piece.count() - taken);
    if (!profile_.pools_batches) {
      const Count by_bytes = (config_.buffer_memory - reserved_) / std::max<Bytes>(piece.records.size, 1);
      count = std::min({count, config_.buffer_records - records_, by_bytes});
      reserve(batch, count * piece.records.size);
    }
    if (profile_.expiry == Expiry::by_message) note_arrival(batch, now);
    add(batch, count == piece.count() ? piece : piece.slice(taken, count));
    batch.last_append = now;
    taken += count;
    records_ += count;
    queue.records += count;
  }
  return taken;
}

bool Accumulator::head_is_full(const BatchQueue& queue) const {
  const OpenBatch& head = *queue.waiting.front();
  const double filled = batch_header_size + static_cast<double>(head.encoded) * head.estimated_ratio;
  return queue.waiting.size() > 1 || head.sealed || head.count >= config_.batch_records ||
         filled >= static_cast<double>(head.limit);
}

// The estimate improves slowly and worsens fast.
void Accumulator::seal(OpenBatch& batch) {
  if (std::exchange(batch.sealed, true) || !batch.compressed) return;
  double& estimate = estimated_ratios_[queues_[batch.partition].topic];
  const double observed = batch.compressed_records / static_cast<double>(batch.encoded);
  if (observed != estimate)
    estimate = std::max(observed, observed > estimate + 1e-9 ? estimate + 0.05 : estimate - 0.005);
}

void Accumulator::release(OpenBatch& batch) {
  batch.done = true;
  reserved_ -= std::exchange(batch.reserved, 0);
  records_ -= batch.count;
  queues_[batch.partition].records -= batch.count;
}

std::vector<BatchPointer> Accumulator::split(OpenBatch& batch) {
  estimated_ratios_[queues_[batch.partition].topic] = 1;
  std::vector<BatchPointer> parts;
  kafka::Sequence sequence = batch.sequence;
  for (const Piece& piece : batch.pieces) {
    for (Count taken = 0; taken < piece.count();) {
      if (parts.empty() || room_in(*parts.back(), piece.records) == 0) {
        parts.push_back(begin_batch(batch.partition, piece.records, batch.created));
        parts.back()->sequence = sequence;
        parts.back()->last_append = batch.last_append;
        parts.back()->last_error = batch.last_error;
      }
      const Count count = std::min(room_in(*parts.back(), piece.records), piece.count() - taken);
      add(*parts.back(), piece.slice(taken, count));
      taken += count;
      sequence.first += count;
    }
  }
  for (const auto& part : parts) part->sealed = true;
  parts.back()->reserved = std::exchange(batch.reserved, 0);
  batch.done = true;
  return parts;
}

// A copy, since a slow broker may still hold the whole from an earlier attempt.
BatchPointer Accumulator::part_of(const OpenBatch& batch, Count from, Count to) const {
  auto part = std::make_shared<OpenBatch>(batch);
  part->pieces.clear();
  part->count = part->encoded = part->reserved = 0;
  part->compressed_records = 0;
  part->sequence.first += from;
  Count before = 0;
  for (const Piece& piece : batch.pieces) {
    const Count skip = std::max<Count>(from - before, 0);
    const Count take = std::min(to - before, piece.count()) - skip;
    before += piece.count();
    if (take <= 0) continue;
    add(*part, piece.slice(skip, take));
    part->reserved += take * piece.records.size;
  }
  std::erase_if(part->arrivals,
                [&](const auto& one) { return one.records_before <= from || one.records_before >= to; });
  for (auto& arrival : part->arrivals) arrival.records_before -= from;
  return part;
}

BatchPointer Accumulator::cut_off_after(BatchPointer& batch, Instant instant) const {
  const auto later = std::ranges::upper_bound(batch->arrivals, instant, {}, &OpenBatch::Arrival::at);
  if (later == batch->arrivals.end()) return nullptr;
  auto rest = part_of(*batch, later->records_before, batch->count);
  rest->created = later->at;
  batch = part_of(*batch, 0, later->records_before);
  return rest;
}

}  // namespace mirrorlab::clients
