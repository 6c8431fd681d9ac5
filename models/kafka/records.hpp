#pragma once

#include <cstdint>
#include <vector>

#include "experiment/recorder.hpp"

namespace mirrorlab::kafka {

inline constexpr Bytes batch_header_size = 61;

// Of `count` moments spread evenly from `first` to `last`, the one at `index`.
constexpr Instant interpolate(Instant first, Instant last, Count index, Count count) {
  return first == last || count <= 1 ? first : first + scaled(last - first, ratio(index, count - 1));
}

// Consecutive records of one size. They have no payload, so that a run costs by the request and not by the record.
struct Records {
  Origin origin;
  Bytes size = 0;  // Of one record's uncompressed payload.
  double compression_ratio = 1;
  Instant first_stamp;
  Instant last_stamp;

  [[nodiscard]] Count count() const { return origin.count; }
  [[nodiscard]] Bytes payload() const { return size * count(); }
  // One record within a batch: its payload and the variable-length fields around it.
  [[nodiscard]] Bytes encoded_size() const { return size + (size < 58 ? 7 : size < 8185 ? 9 : 11); }

  [[nodiscard]] Records slice(Count skip, Count take) const {
    return {{origin.stream, origin.first + skip, take},
            size,
            compression_ratio,
            interpolate(first_stamp, last_stamp, skip, count()),
            interpolate(first_stamp, last_stamp, skip + take - 1, count())};
  }
  [[nodiscard]] bool leads_into(const Records& next) const {
    return origin.stream == next.origin.stream && origin.end() == next.origin.first && size == next.size &&
           compression_ratio == next.compression_ratio;
  }
  void extend(const Records& next) {
    origin.count += next.count();
    last_stamp = next.last_stamp;
  }
};

// Records, and where a pipeline read them.
struct Piece {
  Records records;
  int source = 0;  // The reader's own number for the partition.
  Offset offset = 0;
  bool was_compressed = false;

  [[nodiscard]] Count count() const { return records.count(); }
  [[nodiscard]] Offset end() const { return offset + count(); }
  [[nodiscard]] Piece slice(Count skip, Count take) const {
    return {records.slice(skip, take), source, offset + skip, was_compressed};
  }
  [[nodiscard]] Piece after(Count skip) const { return slice(skip, count() - skip); }
  [[nodiscard]] bool leads_into(const Piece& next) const {
    return source == next.source && end() == next.offset && was_compressed == next.was_compressed &&
           records.leads_into(next.records);
  }
};

// Appends to a list of pieces, joining where it can.
template <typename Pieces>
void join_onto(Pieces& pieces, const Piece& piece) {
  if (!pieces.empty() && pieces.back().leads_into(piece)) return pieces.back().records.extend(piece.records);
  pieces.push_back(piece);
}

// What a producer sends to one partition at once, and a broker stores or refuses as a whole.
struct Batch {
  std::vector<Piece> pieces;
  Count count = 0;
  Bytes size = 0;  // On the wire and on disk.
  bool compressed = false;
};

// An idempotent producer's mark on a batch.
struct Sequence {
  std::int64_t producer = -1;
  int epoch = 0;
  std::int64_t first = 0;

  [[nodiscard]] bool present() const { return producer >= 0; }
  bool operator==(const Sequence&) const = default;
};

}  // namespace mirrorlab::kafka
