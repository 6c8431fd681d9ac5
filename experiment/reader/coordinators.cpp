#include "experiment/reader/coordinators.hpp"

#include <fmt/core.h>

#include "experiment/groups_topic.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/topics.hpp"

namespace mirrorlab::reader {
namespace {

std::vector<const MirrorSpec*> groups_on(const Scenario& scenario, int cluster) {
  std::vector<const MirrorSpec*> groups;
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
    if (mirror != nullptr && mirror->to == cluster && mirror->config.producer.client.is_java())
      groups.push_back(mirror);
  }
  return groups;
}

void check_session(const MirrorSpec& mirror, const Cluster& cluster) {
  const Duration session = mirror.config.group.session_timeout;
  const bool too_short = session < cluster.config.group_min_session;
  if (!too_short && session <= cluster.config.group_max_session) return;
  const char* key = too_short ? "group.min.session.timeout.ms" : "group.max.session.timeout.ms";
  const auto limit = (too_short ? cluster.config.group_min_session : cluster.config.group_max_session) / 1ms;
  const auto line = mirror.config.worker_origins.find("session.timeout.ms");
  throw InputError(line != mirror.config.worker_origins.end() ? line->second.where : mirror.written.where,
                   fmt::format("no worker can join its group: session.timeout.ms is {}, and {} of cluster '{}' is {} "
                               "(InvalidSessionTimeoutException)",
                               session / 1ms, key, cluster.name, limit),
                   fmt::format("use {} {}, or change the brokers' {}", too_short ? "at least" : "at most", limit, key));
}

int last_spared_broker(const Scenario& scenario, int cluster) {
  const int last = scenario.clusters[cluster].brokers - 1;
  for (int broker = last; broker >= 0; --broker) {
    const auto strikes = [&](const Fault& fault) { return fault.cluster == cluster && fault.member == broker; };
    if (std::ranges::none_of(scenario.faults, strikes)) return broker;
  }
  return last;
}

// Next to nothing is written to them, but they take their turns when a broker's leaders move.
void add_idle_topics(Reading& reading, int cluster, int mirrors, int replicas, const Location& where) {
  constexpr int partitions_a_mirror =
      8;  // By default five for status, and one each for configs, heartbeats and checkpoints.
  Topic topic{.name = "__mirror_maker_topics",
              .config = reading.scenario.clusters[cluster].config.topic_defaults,
              .internal = true,
              .stand_in = true};
  const int index = add_topic(reading, cluster, std::move(topic), {.where = where});
  grow_topic(reading, cluster, index, mirrors * partitions_a_mirror, replicas);
}

void place_coordinator(Reading& reading, int index, const Node& node) {
  const Cluster& cluster = reading.scenario.clusters[index];
  const Node* stated = node.find("coordinator");
  const int leader =
      stated != nullptr ? whole_of(*stated, 1, cluster.brokers) - 1 : last_spared_broker(reading.scenario, index);
  const auto groups = groups_on(reading.scenario, index);
  if (groups.empty()) {
    if (stated == nullptr) return;
    return reading.warn(stated->where, "`coordinator` has no effect, since no MirrorMaker 2 writes to this cluster",
                        "remove it");
  }
  for (const MirrorSpec* mirror : groups) check_session(*mirror, cluster);
  Topic topic{.name = std::string(groups_topic_name), .config = cluster.config.topic_defaults, .internal = true};
  auto& holders = topic.assignment.emplace_back();
  const int replicas = std::min({cluster.config.groups_replicas, cluster.brokers, limits::replicas});
  for (int replica = 0; replica < replicas; ++replica) holders.push_back((leader + replica) % cluster.brokers);
  add_topic(reading, index, std::move(topic), {.where = node.where});
  add_idle_topics(reading, index, static_cast<int>(groups.size()), replicas, node.where);
}

}  // namespace

void place_coordinators(Reading& reading) {
  const Node* clusters = reading.root.find("clusters");
  for (int index = 0; index < std::ssize(reading.scenario.clusters); ++index)
    place_coordinator(reading, index, *clusters->find(reading.scenario.clusters[index].name));
}

}  // namespace mirrorlab::reader
