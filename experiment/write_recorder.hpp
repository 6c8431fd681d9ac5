#pragma once

#include "base/interval_set.hpp"
#include "base/units.hpp"

// Writes to keys, for a store where a later write replaces an earlier one. They come in streams, so that a run costs by
// the group and not by the record.
namespace mirrorlab {

// One version of some neighbouring keys of a stream. A key's first write is its version 1.
struct Versions {
  int stream = 0;
  Interval keys;
  std::int64_t version = 0;
};

// Keys that are written in turn: write n, from 0, goes to key n mod `keys`.
struct KeyStream {
  static constexpr Count endless = Count{1} << 62;

  Count keys = endless;
  int home = 0;  // The node that is its master when all is well.
  Bytes record_size = 0;
  double compression_ratio = 1;

  [[nodiscard]] Interval writes_of(Interval some_keys, std::int64_t version) const {
    return {(version - 1) * keys + some_keys.first, (version - 1) * keys + some_keys.end};
  }

  // Calls `visit(keys, version)` with the last version that these writes give each key.
  template <typename Visit>
  void for_each_version(Interval writes, const Visit& visit) const {
    for (Count first = std::max(writes.first, writes.end - keys); first < writes.end;) {
      const Count key = first % keys;
      const Count count = std::min(writes.end - first, keys - key);
      visit(Interval{key, key + count}, first / keys + 1);
      first += count;
    }
  }
};

// All that the audit hears of such a store.
class WriteRecorder {
 public:
  virtual ~WriteRecorder() = default;

  // The source took the stream's next writes, at even steps from `first` to `last`.
  virtual void written(Instant now, int stream, Count count, Instant first, Instant last) = 0;
  virtual void stored(Instant now, int destination, const Versions& versions) = 0;
  // The source has lost track of these. That bears on lag and RPO alone: what is lost is counted from what arrives.
  virtual void abandoned(Instant now, int stream, Interval writes) = 0;
};

}  // namespace mirrorlab
