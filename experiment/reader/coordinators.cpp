#include "experiment/reader/coordinators.hpp"

#include "experiment/groups_topic.hpp"
#include "experiment/reader/topics.hpp"

namespace mirrorlab::reader {
namespace {

constexpr int usual_replicas = 3;

bool has_groups(const Scenario& scenario, int cluster) {
  return std::ranges::any_of(scenario.pipelines, [&](const Pipeline& pipeline) {
    const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
    return mirror != nullptr && mirror->to == cluster && mirror->config.producer.client.is_java();
  });
}

int last_spared_broker(const Scenario& scenario, int cluster) {
  const int last = scenario.clusters[cluster].brokers - 1;
  for (int broker = last; broker >= 0; --broker) {
    const auto strikes = [&](const Fault& fault) { return fault.cluster == cluster && fault.member == broker; };
    if (std::ranges::none_of(scenario.faults, strikes)) return broker;
  }
  return last;
}

void place_coordinator(Reading& reading, int index, const Node& node) {
  const Cluster& cluster = reading.scenario.clusters[index];
  const Node* stated = node.find("coordinator");
  const int leader =
      stated != nullptr ? whole_of(*stated, 1, cluster.brokers) - 1 : last_spared_broker(reading.scenario, index);
  if (!has_groups(reading.scenario, index)) {
    if (stated == nullptr) return;
    return reading.warn(stated->where, "`coordinator` has no effect, since no MirrorMaker 2 writes to this cluster",
                        "remove it");
  }
  Topic topic{.name = std::string(groups_topic_name), .config = cluster.config.topic_defaults, .internal = true};
  auto& holders = topic.assignment.emplace_back();
  for (int replica = 0; replica < std::min(usual_replicas, cluster.brokers); ++replica)
    holders.push_back((leader + replica) % cluster.brokers);
  add_topic(reading, index, std::move(topic), {.where = node.where});
}

}  // namespace

void place_coordinators(Reading& reading) {
  const Node* clusters = reading.root.find("clusters");
  for (int index = 0; index < std::ssize(reading.scenario.clusters); ++index)
    place_coordinator(reading, index, *clusters->find(reading.scenario.clusters[index].name));
}

}  // namespace mirrorlab::reader
