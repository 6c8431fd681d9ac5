#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "base/interval_set.hpp"
#include "experiment/recorder.hpp"

namespace mirrorlab::audit {

// A record's place among the distinct records of a source, in the order of their first commit there.
using Rank = std::int64_t;

// Turns origins into ranks. A source may hold several streams, interleaved, and copies of its own records.
class Ranks {
 public:
  // Ranks the records that are new, and calls `visit(skipped, ranks)` for each run of them; `skipped` is how many of
  // the origin's records lie before the run.
  template <typename Visit>
  void admit(const Origin& origin, const Visit& visit) {
    auto& runs = runs_of(origin.stream);
    for (auto next = origin.first; next < origin.end();) {
      const auto at = first_ending_after(runs, next);
      if (at < runs.size() && runs[at].first <= next) {
        next = runs[at].end;
        continue;
      }
      const auto end = at < runs.size() ? std::min(origin.end(), runs[at].first) : origin.end();
      visit(next - origin.first, insert(runs, at, {next, end}));
      next = end;
    }
  }

  // The same for the records that have a rank.
  template <typename Visit>
  void find(const Origin& origin, const Visit& visit) const {
    for (const auto& stream : streams_) {
      if (stream.key != origin.stream || origin.count <= 0) continue;
      const auto& runs = stream.runs;
      for (auto at = first_ending_after(runs, origin.first); at < runs.size() && runs[at].first < origin.end(); ++at) {
        const auto first = std::max(origin.first, runs[at].first);
        const auto end = std::min(origin.end(), runs[at].end);
        visit(first - origin.first, Interval{first + runs[at].shift, end + runs[at].shift});
      }
    }
  }

  [[nodiscard]] Count count() const { return count_; }

 private:
  // These sequence numbers, plus `shift`, are ranks.
  struct Run {
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::int64_t shift = 0;
  };
  using Runs = boost::container::small_vector<Run, 1>;
  struct Stream {
    PartitionKey key = 0;
    Runs runs;  // Ascending.
  };

  Runs& runs_of(PartitionKey stream);
  Interval insert(Runs& runs, std::size_t at, Interval sequences);
  static std::size_t first_ending_after(const Runs& runs, std::int64_t sequence);

  boost::container::small_vector<Stream, 1> streams_;
  Count count_ = 0;
};

}  // namespace mirrorlab::audit
