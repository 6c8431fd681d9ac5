#include "testbed/engine/testbed.hpp"

namespace mirrorlab::engine {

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
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto make = [&](const auto& spec) -> std::unique_ptr<Player> {
      if constexpr (requires { make_player(*this, pipeline, spec); }) return make_player(*this, pipeline, spec);
      fail_invariant("each kind of pipeline has a player");
    };
    pipelines.push_back(std::visit(make, pipeline.spec));
  }
}

Testbed::~Testbed() = default;

}  // namespace mirrorlab::engine
