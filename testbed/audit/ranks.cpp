#include "testbed/audit/ranks.hpp"

namespace mirrorlab::audit {

Ranks::Runs& Ranks::runs_of(PartitionKey stream) {
  for (auto& known : streams_) {
    if (known.key == stream) return known.runs;
  }
  streams_.push_back({.key = stream});
  return streams_.back().runs;
}

Interval Ranks::insert(Runs& runs, std::size_t at, Interval sequences) {
  const Run run{sequences.first, sequences.end, count_ - sequences.first};
  if (at > 0 && runs[at - 1].end == run.first && runs[at - 1].shift == run.shift) {
    runs[at - 1].end = run.end;
  } else {
    runs.insert(runs.begin() + static_cast<std::ptrdiff_t>(at), run);
  }
  count_ += sequences.size();
  return {count_ - sequences.size(), count_};
}

std::size_t Ranks::first_ending_after(const Runs& runs, std::int64_t sequence) {
  if (runs.empty() || runs.back().end <= sequence) return runs.size();
  if (runs.back().first <= sequence) return runs.size() - 1;
  const auto found =
      std::partition_point(runs.begin(), runs.end(), [sequence](const Run& run) { return run.end <= sequence; });
  return static_cast<std::size_t>(found - runs.begin());
}

}  // namespace mirrorlab::audit
