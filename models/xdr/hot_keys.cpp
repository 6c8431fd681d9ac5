#include "models/xdr/hot_keys.hpp"

namespace mirrorlab::xdr {

void HotKeys::admit(Instant now, int stream, Interval keys, Instant stamp, Batch& batch) {
  states_[stream].update(keys, [&](Interval part, std::int64_t state) {
    if (state == absent) {
      batch.add({stream, part}, stamp);
      holds_.push_back({stream, part, now});
      return clean;
    }
    while (!repeats_.empty() && repeats_.back().stamp >= stamp) repeats_.pop_back();
    repeats_.push_back({now, stamp});
    return dirty;
  });
}

void HotKeys::expire(Instant now, Count most, Batch& batch) {
  while (next_expiry() <= now && batch.count < most) {
    Hold& hold = holds_.front();
    const Interval keys{hold.keys.first, std::min(hold.keys.end, hold.keys.first + most - batch.count)};
    states_[hold.stream].update(keys, [&](Interval part, std::int64_t state) {
      if (state != dirty) return absent;
      batch.add({hold.stream, part}, repeats_.front().stamp);
      holds_.push_back({hold.stream, part, now});
      return clean;
    });
    hold.keys.first = keys.end;
    if (hold.keys.size() == 0) holds_.pop_front();
  }
  // A repeat from before the oldest hold began has been shipped since.
  const Instant oldest = holds_.empty() ? never : holds_.front().since;
  while (!repeats_.empty() && repeats_.front().seen < oldest) repeats_.pop_front();
}

void HotKeys::show_owed(const Owed& owed) const {
  for (const auto& entry : states_) {
    entry.second.for_each({0, KeyStream::endless}, [&](Interval keys, std::int64_t state) {
      if (state == dirty) owed(entry.first, keys, repeats_.front().stamp);
    });
  }
}

}  // namespace mirrorlab::xdr
