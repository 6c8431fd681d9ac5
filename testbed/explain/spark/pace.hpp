#pragma once

#include <vector>

#include "experiment/spark_stats.hpp"
#include "testbed/explain/spark/ending.hpp"

namespace mirrorlab::explain::spark {

// How the batches at the end of the loads went: the last quarter of those that completed, and at least three.
// If three ran during the outage, or after the last step, only such batches count.
// Times are seconds, and all but the slopes are means.
struct Pace {
  Pace(const SparkStats& stats, Duration interval, Instant loads_end, Instant now, const Ending& ending);

  // Whether the records that wait outside any batch pile up.
  [[nodiscard]] bool falls_behind_in_kafka(double arrivals) const;

  bool during_outage = false;
  bool after_step = false;

  int batches = 0;
  double records = 0;
  double processing_time = 0;
  double input_tasks = 0;
  double tasks = 0;
  double task_time = 0;
  double input_time = 0;
  double longest_task = 0;
  double fetch_time = 0;
  double serialization_time = 0;
  double rate_limit = 0;
  double left = 0;
  double capped = 0;  // The share of batches, as is the next.
  double waited_for_locality = 0;

  double delay_growth = 0;  // Of total delay, in seconds a second.
  double left_growth = 0;   // In records a second.
  bool stable = true;       // Batches do not pile up on the driver.
};

}  // namespace mirrorlab::explain::spark
