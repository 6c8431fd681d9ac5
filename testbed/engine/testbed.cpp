#include "testbed/engine/testbed.hpp"

#include "models/cdc/capture.hpp"
#include "models/mirror/mirror.hpp"

namespace mirrorlab::engine {
namespace {

struct PipelineMaker {
  Testbed& bed;
  const Pipeline& spec;

  std::unique_ptr<pipeline::Pipeline> operator()(const MirrorSpec& mirror) const {
    return mirror::make_mirror(bed.world, spec, *bed.clusters[mirror.from], *bed.clusters[mirror.to]);
  }
  std::unique_ptr<pipeline::Pipeline> operator()(const CdcSpec& cdc) const {
    return std::make_unique<cdc::Capture>(bed.world, spec, *bed.clusters[cdc.to]);
  }
};

audit::PipelinePlan plan_of(const pipeline::Pipeline& pipeline) {
  audit::PipelinePlan plan{pipeline.tasks(), pipeline.topics()};
  for (const pipeline::Lane& lane : pipeline.lanes()) {
    auto& planned = plan.lanes.emplace_back(audit::LanePlan{lane.source, lane.target->key, lane.task, lane.topic});
    if (lane.source_partition == nullptr) continue;
    planned.retention = lane.source_partition->config->retention;
    planned.retention_bytes = lane.source_partition->config->retention_bytes;
  }
  return plan;
}

}  // namespace

Testbed::Testbed(const Scenario& scenario)
    : scenario(scenario),
      network(loop, {scenario.seed, "network"},
              scenario.reference_network ? sim::Sharing::reference : sim::Sharing::bounded),
      audit({scenario.warmup, scenario.duration}),
      world(network, audit, {scenario.seed, "models"}) {
  for (const Site& site : scenario.sites) network.add_site(site.rtt);
  for (const Link& link : scenario.links) {
    network.add_link(
        {{link.first_site, link.second_site}, link.rtt, link.bandwidth, link.loss, link.max_window, link.idle_timeout});
  }
  for (const Cluster& cluster : scenario.clusters) clusters.push_back(std::make_unique<kafka::Cluster>(world, cluster));
  for (const Pipeline& spec : scenario.pipelines) {
    pipelines.push_back(std::visit(PipelineMaker{*this, spec}, spec.spec));
    audit.add_pipeline(plan_of(*pipelines.back()));
  }
}

Testbed::~Testbed() = default;

}  // namespace mirrorlab::engine
