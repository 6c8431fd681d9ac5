#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "models/clients/profile.hpp"
#include "models/kafka/protocol.hpp"

namespace mirrorlab::clients {

// A batch, from its first record until it succeeds or fails.
struct OpenBatch : kafka::Batch {
  int partition = 0;
  Bytes limit = 0;
  Bytes encoded = 0;  // Its records before compression.
  double compressed_records = 0;
  double estimated_ratio = 1;  // Of compressed to uncompressed size, as the producer believed when it began.
  Bytes reserved = 0;
  Instant created;
  Instant last_append;
  // Where each message has its own deadline: when the later records came, in steps.
  struct Arrival {
    Instant at;
    Count records_before;
  };
  std::vector<Arrival> arrivals;
  bool sealed = false;
  bool done = false;

  kafka::Sequence sequence;
  bool renumbered = false;  // Since it was last sent.

  bool retrying = false;
  std::int64_t retries = 0;  // Those that count.
  Instant last_attempt;
  Duration backoff{};
  int leader_epoch = kafka::no_epoch;  // When it was last sent.
  kafka::Error last_error = kafka::Error::none;
};
using BatchPointer = std::shared_ptr<OpenBatch>;

// One partition's batches.
struct BatchQueue {
  int topic = 0;
  std::deque<BatchPointer> waiting;
  std::vector<BatchPointer> sent;
  int requests_out = 0;  // Also those whose batch has expired meanwhile.
  Count records = 0;
};

// Packs records into batches, and keeps count of the producer's memory.
class Accumulator {
 public:
  // `topics` gives a number to each partition's topic.
  Accumulator(const settings::ProducerConfig& config, const Profile& profile, const std::vector<int>& topics);

  [[nodiscard]] std::vector<BatchQueue>& queues() { return queues_; }
  [[nodiscard]] const std::vector<BatchQueue>& queues() const { return queues_; }
  [[nodiscard]] Count records() const { return records_; }
  // The pool keeps the buffers that it has once allocated.
  [[nodiscard]] Bytes footprint() const { return profile_.pools_batches ? most_reserved_ : reserved_; }

  // What the producer tests against its size limits: one record, uncompressed, with the most overhead it could have.
  [[nodiscard]] Bytes upper_bound(const kafka::Records& records) const {
    return records.size + (profile_.pools_batches ? 88 : 36);
  }

  // Returns how many records there was memory for.
  Count append(int partition, const kafka::Piece& piece, Instant now);
  [[nodiscard]] bool has_room(const kafka::Records& records) const;
  [[nodiscard]] bool head_is_full(const BatchQueue& queue) const;
  void seal(OpenBatch& batch);
  void release(OpenBatch& batch);
  // New batches, packed with no hope of compression, in place of one that the broker found too large.
  std::vector<BatchPointer> split(OpenBatch& batch);
  // Leaves in `batch` the records that had come by then, and returns the others, if any, as a batch of their own.
  BatchPointer cut_off_after(BatchPointer& batch, Instant instant) const;

 private:
  [[nodiscard]] BatchPointer part_of(const OpenBatch& batch, Count from, Count to) const;
  [[nodiscard]] BatchPointer begin_batch(int partition, const kafka::Records& first, Instant now) const;
  [[nodiscard]] Count room_in(const OpenBatch& batch, const kafka::Records& records) const;
  void add(OpenBatch& batch, const kafka::Piece& piece) const;
  void reserve(OpenBatch& batch, Bytes size);

  const settings::ProducerConfig& config_;
  const Profile& profile_;
  std::vector<BatchQueue> queues_;
  std::vector<double> estimated_ratios_;  // By topic.
  Bytes reserved_ = 0;
  Bytes most_reserved_ = 0;
  Count records_ = 0;
};

}  // namespace mirrorlab::clients
