#include "testbed/audit/copies.hpp"

#include "base/error.hpp"

namespace mirrorlab::audit {

void Copies::add(Offset offset, Interval ranks) {
  ensure(runs_.empty() || runs_.back().end() <= offset, "a partition's commits are reported in offset order");
  if (!runs_.empty() && runs_.back().end() == offset && runs_.back().ranks.end == ranks.first) {
    runs_.back().ranks.end = ranks.end;
  } else {
    runs_.push_back({offset, ranks});
  }
  const Interval overtaken{ranks.first, std::min(ranks.end, frontier())};
  if (overtaken.size() > 0) reordered_ += overtaken.size() - held_.overlap(overtaken);
  held_.add(ranks);
  copies_ += ranks.size();
}

// Truncations are rare and runs few, so the counts are simply made again from what is left.
void Copies::truncate(Offset from) {
  if (runs_.empty() || runs_.back().end() <= from) return;
  Copies left;
  for (const auto& run : runs_) {
    const Count kept = std::min(run.ranks.size(), from - run.offset);
    if (kept > 0) left.add(run.offset, {run.ranks.first, run.ranks.first + kept});
  }
  *this = std::move(left);
}

Rank Copies::first_missing() const {
  return held_.parts().empty() || held_.parts().front().first > 0 ? 0 : held_.parts().front().end;
}

}  // namespace mirrorlab::audit
