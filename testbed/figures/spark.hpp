#pragma once

#include <string>

#include "experiment/result.hpp"
#include "experiment/spark_stats.hpp"
#include "testbed/audit/audit.hpp"

namespace mirrorlab::figures {

// Adds what a spark pipeline reports beside every pipeline's metrics, and its table `batches`.
// `own` has the metrics that batches do not give.
void add_spark(Result& result, const std::string& name, const SparkStats& stats, audit::Schedule schedule, Instant now,
               Fields own);

}  // namespace mirrorlab::figures
