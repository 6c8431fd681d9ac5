#include "testbed/audit/tally.hpp"

namespace mirrorlab::audit {

void set_latency(Tally& tally, const Histogram& latency) {
  if (latency.count() == 0) return;
  tally.latency_p50 = to_seconds(*latency.quantile(0.5));
  tally.latency_p99 = to_seconds(*latency.quantile(0.99));
  tally.latency_max = to_seconds(*latency.max());
}

void add_part(Tally& sum, const Tally& part) {
  sum.partitions += part.partitions;
  sum.produced += part.produced;
  sum.delivered += part.delivered;
  sum.pending += part.pending;
  sum.lost += part.lost;
  sum.duplicated += part.duplicated;
  sum.reordered += part.reordered;
  sum.throughput += part.throughput;
  sum.offered += part.offered;
  sum.lag_growth += part.lag_growth;
  sum.arrivals += part.arrivals;
  if (part.rpo_max > sum.rpo_max) {
    sum.rpo_max = part.rpo_max;
    sum.rpo_max_at = part.rpo_max_at;
  }
  if (part.time_to_loss && (!sum.time_to_loss || *part.time_to_loss < *sum.time_to_loss)) {
    sum.time_to_loss = part.time_to_loss;
  }
}

}  // namespace mirrorlab::audit
