#include "testbed/engine/metrics.hpp"

#include "testbed/figures/metrics.hpp"

namespace mirrorlab::engine {

void add_cluster(Result& result, kafka::Cluster& cluster, Count unwritten) {
  const kafka::ClusterStats& stats = cluster.stats();
  const Instant now = cluster.world().now();
  result.versions.emplace_back(cluster.spec().name, cluster.spec().config.version.text());
  figures::add_cluster(result, cluster.spec().name,
                       {{"leader_changes", stats.leader_changes},
                        {"isr_shrinks", stats.isr_shrinks},
                        {"isr_expands", stats.isr_expands},
                        {"truncated", stats.truncated},
                        {"unwritten", unwritten},
                        {"under_min_isr_time", to_seconds(stats.under_min_isr.total(now))},
                        {"offline_time", to_seconds(stats.offline.total(now))},
                        {"purgatory_memory_peak", stats.purgatory_memory_peak}});
}

}  // namespace mirrorlab::engine
