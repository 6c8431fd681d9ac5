// Warnings of what is allowed, but probably not meant.

#include <fmt/core.h>

#include "base/format.hpp"
#include "experiment/kinds.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/reading.hpp"
#include "experiment/xdr_source.hpp"

namespace mirrorlab::reader {
namespace {

using TopicPlace = std::pair<int, int>;  // A cluster and a topic.

// How records move between topics.
struct Traffic {
  std::set<TopicPlace> loaded;    // Directly.
  std::set<TopicPlace> captured;  // Through a cdc pipeline.
  std::set<TopicPlace> reached;   // In any way, mirrors included.
  std::set<TopicPlace> copied;
  std::set<int> mirrored_clusters;
};

Traffic trace(const Scenario& scenario) {
  Traffic traffic;
  for (const auto& load : scenario.loads) {
    if (load.cluster < 0) continue;
    for (const auto& share : load.shares) {
      (load.pipeline ? traffic.captured : traffic.loaded).emplace(load.cluster, share.topic);
      traffic.reached.emplace(load.cluster, share.topic);
    }
  }
  for (std::size_t before = 0; before != traffic.reached.size();) {
    before = traffic.reached.size();
    for (const auto& pipeline : scenario.pipelines) {
      if (const auto* spark = std::get_if<SparkSpec>(&pipeline.spec)) {
        for (const int topic : spark->topics) traffic.copied.emplace(spark->from, topic);
      }
      const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
      if (mirror == nullptr) continue;
      traffic.mirrored_clusters.insert(mirror->from);
      for (const auto& route : mirror->routes) {
        traffic.copied.emplace(mirror->from, route.source);
        if (traffic.reached.contains({mirror->from, route.source})) traffic.reached.emplace(mirror->to, route.target);
      }
    }
  }
  return traffic;
}

// Gathers topics that share a complaint, so that a fleet gives one warning and not thousands.
class TopicWarnings {
 public:
  explicit TopicWarnings(Reading& reading) : reading_(reading) {}

  void add(TopicPlace place, const std::string& complaint) {
    auto& group = groups_[{place.first, complaint}];
    const auto& cluster = reading_.scenario.clusters[place.first];
    if (group.topics.empty()) group.where = reading_.clusters[place.first].topics[place.second].where;
    group.topics.push_back(cluster.name + "/" + cluster.topics[place.second].name);
  }

  void warn(const std::string& fix) {
    for (const auto& [key, group] : groups_) {
      reading_.warn(group.where, fmt::format("{}: {}", some_of(group.topics), key.second), fix);
    }
  }

 private:
  struct Group {
    Location where;
    Words topics;
  };
  Reading& reading_;
  std::map<std::pair<int, std::string>, Group> groups_;
};

void warn_of_uncopied_topics(Reading& reading, const Traffic& traffic) {
  if (reading.scenario.pipelines.empty()) return;
  TopicWarnings warnings(reading);
  for (const auto& place : traffic.reached) {
    const bool captured = traffic.captured.contains(place) && traffic.mirrored_clusters.contains(place.first);
    if (traffic.copied.contains(place) || !(captured || traffic.loaded.contains(place))) continue;
    const auto& skipped = reading.clusters[place.first].skipped;
    const auto why = skipped.find(place.second);
    warnings.add(place, fmt::format("no pipeline copies this load ({})",
                                    why != skipped.end() ? why->second : "no mirror reads from the cluster"));
  }
  warnings.warn("if it should be copied, check the topic's name and the mirror's `from` and filters");
}

void warn_of_odd_topics(Reading& reading, const Traffic& traffic) {
  TopicWarnings added(reading);
  TopicWarnings short_of_replicas(reading);
  for (int cluster = 0; cluster < std::ssize(reading.clusters); ++cluster) {
    const auto& topics = reading.scenario.clusters[cluster].topics;
    for (int index = 0; index < std::ssize(topics); ++index) {
      const auto& notes = reading.clusters[cluster].topics[index];
      const bool reached = traffic.reached.contains({cluster, index});
      if (!reached && notes.mirrors.empty() && is_override(notes.where)) {
        added.add({cluster, index}, "--set adds this as a new topic, and nothing writes to it");
      }
      const auto replicas = std::ssize(topics[index].assignment.front());
      if (const int least = topics[index].config.min_insync_replicas; reached && least > replicas) {
        short_of_replicas.add({cluster, index}, fmt::format("min.insync.replicas is {}, with only {}", least,
                                                            counted(replicas, "replica")));
      }
    }
  }
  added.warn("check its spelling");
  short_of_replicas.warn("raise the replication factor, or lower min.insync.replicas");
}

bool is_idle(const Scenario& scenario, int pipeline, const Traffic& traffic) {
  if (const auto* mirror = std::get_if<MirrorSpec>(&scenario.pipelines[pipeline].spec)) {
    return std::ranges::none_of(mirror->routes, [&](const TopicRoute& route) {
      return traffic.reached.contains({mirror->from, route.source});
    });
  }
  if (const auto* spark = std::get_if<SparkSpec>(&scenario.pipelines[pipeline].spec)) {
    return std::ranges::none_of(spark->topics, [&](int topic) {
      return traffic.reached.contains({spark->from, topic});
    });
  }
  return std::ranges::none_of(scenario.loads, [&](const Load& load) { return load.pipeline == pipeline; });
}

bool compresses(const Pipeline& pipeline) {
  if (const auto* xdr = std::get_if<XdrSpec>(&pipeline.spec)) return xdr->source->config.compression_threshold > 0;
  const auto* producer = producer_of(pipeline);
  return producer != nullptr && producer->compression != settings::Compression::none;
}

bool may_suffer_from_nagle(const Scenario& scenario, const Pipeline& pipeline) {
  const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec);
  return cdc != nullptr && !cdc->producer.client.is_java() && cdc->producer.client.version < Version{2, 10} &&
         scenario.clusters[cdc->to].site != pipeline.site;
}

void warn_of_pipelines(Reading& reading, const Traffic& traffic) {
  const auto nodes = things_in(reading.root, "pipelines");
  for (int index = 0; index < std::ssize(nodes); ++index) {
    const auto& pipeline = reading.scenario.pipelines[index];
    if (may_suffer_from_nagle(reading.scenario, pipeline)) {
      reading.warn(nodes[index]->where,
                   fmt::format("pipeline '{}' is simulated without Nagle's algorithm, which librdkafka before 2.10 "
                               "uses by default and which can halve its throughput over a link",
                               pipeline.name),
                   "make sure that the real producer has socket.nagle.disable=true");
    }
    if (is_idle(reading.scenario, index, traffic)) {
      reading.warn(nodes[index]->where, fmt::format("no load reaches pipeline '{}'", pipeline.name),
                   "add one under `loads`, or check its `into`");
    } else if (compresses(pipeline) && !reading.compression_stated) {
      reading.warn(
          nodes[index]->where,
          fmt::format("pipeline '{}' compresses, but no load says how well, so nothing shrinks", pipeline.name),
          "set the load's compression_ratio to its uncompressed size over its compressed size");
    }
  }
}

}  // namespace

void warn_of_slips(Reading& reading) {
  const auto traffic = trace(reading.scenario);
  warn_of_uncopied_topics(reading, traffic);
  warn_of_odd_topics(reading, traffic);
  warn_of_pipelines(reading, traffic);
}

}  // namespace mirrorlab::reader
