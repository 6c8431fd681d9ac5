#include "testbed/engine/timeline.hpp"

namespace mirrorlab::engine {
namespace {

double smallest_isr(kafka::Cluster& cluster) {
  double smallest = NAN;
  for (const kafka::Partition& partition : cluster.partitions()) {
    if (partition.topic->internal) continue;
    const bool has_leader = partition.state.leadership.leader != kafka::no_broker;
    smallest = std::fmin(smallest, has_leader ? kafka::size_of(partition.state.in_sync) : 0);
  }
  return smallest;
}

figures::Gauges gauges_of(const Testbed& bed) {
  figures::Gauges gauges;
  for (const auto& pipeline : bed.pipelines) gauges.pipelines.push_back(pipeline->gauges());
  for (const auto& cluster : bed.clusters) {
    const kafka::ClusterStats& stats = cluster->stats();
    gauges.clusters.push_back({static_cast<double>(stats.under_replicated.partitions()),
                               static_cast<double>(stats.under_min_isr.partitions()),
                               static_cast<double>(stats.offline.partitions()), smallest_isr(*cluster)});
  }
  return gauges;
}

}  // namespace

Timeline::Timeline(Testbed& bed) : bed_(bed), rows_(bed.scenario, [&bed](Instant /*now*/) { return gauges_of(bed); }) {}

}  // namespace mirrorlab::engine
