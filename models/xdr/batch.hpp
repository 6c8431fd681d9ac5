#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "experiment/write_recorder.hpp"

namespace mirrorlab::xdr {

// A bit for each destination.
using Targets = std::uint32_t;
inline constexpr Targets all_targets = ~Targets{0};
constexpr Targets only(int destination) { return Targets{1} << static_cast<unsigned>(destination); }

// Records on their way together. They have versions once they have been read.
struct Batch {
  std::vector<Versions> records;
  Count count = 0;
  Targets targets = all_targets;
  Instant stamp = never;  // Of its oldest log entry.

  void add(const Versions& more, Instant logged) {
    records.push_back(more);
    count += more.keys.size();
    stamp = std::min(stamp, logged);
  }
};

// Is shown records that a node has yet to ship, with the stamp of their oldest entry.
using Owed = std::function<void(int stream, Interval keys, Instant stamp)>;

inline void show(const Batch& batch, const Owed& owed) {
  for (const Versions& records : batch.records) owed(records.stream, records.keys, batch.stamp);
}

}  // namespace mirrorlab::xdr
