#pragma once

#include <optional>
#include <vector>

#include "base/random.hpp"
#include "models/kafka/log.hpp"

namespace mirrorlab {
struct Load;
}

namespace mirrorlab::kafka {

// Turns a load's rate into whole records for each of its partitions, so that its totals come out exactly.
class Arrivals {
 public:
  Arrivals(const Load& load, const Random& random);

  [[nodiscard]] const Load& load() const { return load_; }

  // The records that arrived since the last call, by share.
  const std::vector<Count>& until(Instant now);
  // What is there at time 0, oldest first, in slices fine enough to fill segments and to age evenly. Empty after
  // the last.
  [[nodiscard]] std::optional<Records> backlog(std::size_t share, Count slice) const;
  [[nodiscard]] Records make(Count count, Instant now) const;

 private:
  [[nodiscard]] double expected_until(Instant now) const;

  const Load& load_;
  Random random_;
  std::vector<double> bounds_;  // The shares, summed up.
  std::vector<Count> given_;
  std::vector<Count> fresh_;
  Count total_ = 0;
  double expected_ = 0;
};

// How a producer with stock settings would store these records: in batches of 16 KiB, compressed if they can be.
Log::Run as_stored(const Records& records, Instant first_appended, Instant last_appended);

}  // namespace mirrorlab::kafka
