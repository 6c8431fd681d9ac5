#pragma once

#include <optional>

#include "base/histogram.hpp"
#include "testbed/audit/audit.hpp"
#include "testbed/audit/copies.hpp"
#include "testbed/audit/source.hpp"
#include "testbed/audit/trend.hpp"

namespace mirrorlab::audit {

// What cannot be added up from lanes afterwards, and so is kept for each task and topic as the run goes.
struct Group {
  explicit Group(const Window& window) : trend(window) {}

  Count lag = 0;
  Count lag_max = 0;
  LagTrend trend;
  Histogram latency;
};

// Follows the copying of one source partition to one target partition.
class Lane {
 public:
  // `whole` is the pipeline's running reading, apart from its rpo.
  Lane(const LanePlan& plan, Schedule schedule, const Source& source, Group& task, Group& topic, Reading& whole);

  // The source has this many new records.
  void produced(Instant now, Count records);
  void committed(Instant now, const Stored& records);
  void truncated(Instant now, Offset from);
  void sample_trends(Instant now);
  // What it points to, and then what its source does.
  void prefetch_parts() const;
  void prefetch_source_parts() const;

  [[nodiscard]] Duration rpo(Instant now) const { return lag_ > 0 ? now - oldest_.appended : Duration{}; }
  [[nodiscard]] const LanePlan& plan() const { return plan_; }
  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Copies& copies() const { return copies_; }
  [[nodiscard]] const LagTrend& trend() const { return trend_; }

  // Leaves out latency, lag_max and lag_is_steady, which belong to groups. `reachable` can still be copied.
  [[nodiscard]] Tally tally(Instant now, const IntervalSet& reachable, bool task_is_steady) const;

 private:
  void count_first_delivery(Instant now, Interval ranks, Bytes record_size);
  void note_age(Instant now, Duration age);
  void update_lag(Instant now);
  [[nodiscard]] std::optional<double> time_to_loss(bool task_is_steady) const;

  // The records after the highest delivered one, and the first of them. Its time is read while it is still exact.
  Count lag_ = 0;
  Appends::Point oldest_;
  Rank oldest_rank_ = -1;

  const Source& source_;
  Group& task_;
  Group& topic_;
  Reading& whole_;
  Schedule schedule_;
  Copies copies_;
  IntervalSet ever_delivered_;
  Bytes throughput_bytes_ = 0;
  Duration rpo_max_{};
  Instant rpo_max_at_;
  LagTrend trend_;
  LineFit age_;
  LineFit waiting_bytes_;
  LanePlan plan_;
};

}  // namespace mirrorlab::audit
