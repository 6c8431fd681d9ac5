#pragma once

#include <compare>
#include <cstdint>

#include "base/units.hpp"

namespace mirrorlab {

// A partition of any cluster, or of a change log, numbered across the whole run from 0.
using PartitionKey = int;

// Who some records are, wherever they travel. Offsets cannot say: truncation reuses them and chains renumber them.
struct Origin {
  PartitionKey stream = 0;  // Where they were first written.
  std::int64_t first = 0;   // Their sequence numbers there.
  Count count = 0;

  [[nodiscard]] std::int64_t end() const { return first + count; }
  bool operator==(const Origin&) const = default;
};

// Consecutive records of one size, as a log holds them.
struct Stored {
  PartitionKey partition = 0;
  Offset offset = 0;
  Origin origin;
  Bytes record_size = 0;   // Uncompressed payload.
  Instant first_appended;  // To this log; the others are spread evenly up to the last.
  Instant last_appended;
};

// Hears what logs hold, and nothing of how it got there. Calls come in time order.
class Recorder {
 public:
  virtual ~Recorder() = default;

  // These records became visible to readers. A partition's calls come in offset order.
  virtual void committed(Instant now, const Stored& records) = 0;
  // Committed records from this offset on are gone, and their offsets will be used again.
  virtual void truncated(Instant now, PartitionKey partition, Offset from) = 0;
};

}  // namespace mirrorlab
