#include "testbed/audit/source.hpp"

namespace mirrorlab::audit {

Count Source::admit(const Stored& records) {
  const Count before = ranks_.count();
  ranks_.admit(records.origin, [&](Count skipped, Interval ranks) {
    const Rank first = ranks.first - skipped;
    const Stretch all{{first, first + records.origin.count}, records.first_appended, records.last_appended};
    const auto fresh = all.part(ranks);
    appends_.add(fresh, records.record_size);
    const Instant warm{schedule_.warmup};
    after_warmup_.add(fresh.from(warm));
    // Strictly after, which leaves out the backlog, and counts a tick on one of the two bounds only.
    const Count offered = fresh.from(warm + 1ns).size() - fresh.from(Instant{schedule_.duration} + 1ns).size();
    offered_ += std::max<Count>(0, offered) * records.record_size;
  });
  return ranks_.count() - before;
}

}  // namespace mirrorlab::audit
