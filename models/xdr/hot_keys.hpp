#pragma once

#include <deque>
#include <map>

#include "base/step_map.hpp"
#include "models/xdr/batch.hpp"

namespace mirrorlab::xdr {

// One read thread's cache. A key that ships is held for a time, in which a repeat only marks it dirty.
class HotKeys {
 public:
  explicit HotKeys(Duration hold) : hold_(hold) {}

  // Adds to `batch` those of these keys that are not held.
  void admit(Instant now, int stream, Interval keys, Instant stamp, Batch& batch);
  // Lets keys go whose time is up, and adds the dirty ones, which are held again, until `batch` has `most`.
  void expire(Instant now, Count most, Batch& batch);

  [[nodiscard]] Instant next_expiry() const { return holds_.empty() ? never : holds_.front().since + hold_; }
  void show_owed(const Owed& owed) const;

 private:
  enum State { absent, clean, dirty };
  struct Hold {
    int stream;
    Interval keys;
    Instant since;
  };
  struct Repeat {
    Instant seen;
    Instant stamp;
  };

  Duration hold_;
  std::map<int, StepMap> states_;  // By stream.
  std::deque<Hold> holds_;
  std::deque<Repeat> repeats_;  // Those that may still be unshipped, with rising stamps.
};

}  // namespace mirrorlab::xdr
