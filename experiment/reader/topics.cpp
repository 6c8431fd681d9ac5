#include "experiment/reader/topics.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/limits.hpp"

namespace mirrorlab::reader {
namespace {

constexpr std::size_t longest_topic_name = 249;
constexpr std::size_t longest_glob = 1000;
constexpr std::string_view topic_letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";

// Counts new partitions against the limit, and moves the turn to lead past them.
void claim_partitions(Reading& reading, int cluster, int count, const Location& where) {
  if (count > limits::partitions - reading.partitions) {
    throw InputError(where, fmt::format("the scenario has over {} partitions", format_count(limits::partitions)),
                     "model a part of the fleet");
  }
  reading.partitions += count;
  auto& next = reading.clusters[cluster].next_leader;
  next = (next + count) % reading.scenario.clusters[cluster].brokers;
}

// Each topic holds its own copy, so `count` multiplies them.
void claim_config(Reading& reading, const TopicNotes& notes) {
  for (const auto& entry : notes.entries) {
    reading.topic_config_bytes += sizeof entry + entry.key.size() + entry.value.size() + entry.where.file.size();
  }
  if (reading.topic_config_bytes <= limits::topic_config_bytes) return;
  throw InputError(notes.where,
                   fmt::format("the `config` of all topics takes over {} MiB", limits::topic_config_bytes / MiB),
                   "set what they share in the cluster's `config`");
}

// Gives the name to the topic that is added next.
void claim_name(ClusterNotes& known, const std::vector<Topic>& topics, const std::string& name, const Location& where) {
  check_topic_name(name, where);
  auto metric_name = name;
  std::ranges::replace(metric_name, '.', '_');
  const auto [first, fresh] = known.metric_names.emplace(metric_name, static_cast<int>(topics.size()));
  if (fresh) {
    known.topic_index.emplace(name, first->second);
    return;
  }
  const auto& other = topics[first->second].name;
  throw InputError(
      where,
      other == name ? fmt::format("the topic '{}' is also made at {}", name, known.topics[first->second].where.text())
                    : fmt::format("the topic '{}' collides with '{}': Kafka refuses names that differ only in . and _",
                                  name, other),
      "rename one of them");
}

}  // namespace

void check_topic_name(const std::string& name, const Location& where) {
  const bool reserved = name.empty() || name == "." || name == "..";
  if (reserved || name.size() > longest_topic_name || name.find_first_not_of(topic_letters) != std::string::npos) {
    throw InputError(where, fmt::format("Kafka would refuse the topic name '{:.260}'", name),
                     "use up to 249 ASCII letters, digits, dots, dashes and underscores");
  }
}

int add_topic(Reading& reading, int cluster, Topic topic, TopicNotes notes) {
  auto& topics = reading.scenario.clusters[cluster].topics;
  auto& known = reading.clusters[cluster];
  const int index = static_cast<int>(topics.size());
  if (!topic.internal) claim_name(known, topics, topic.name, notes.where);
  claim_partitions(reading, cluster, static_cast<int>(topic.assignment.size()), notes.where);
  claim_config(reading, notes);
  topic.entries = notes.entries;
  topics.push_back(std::move(topic));
  known.topics.push_back(std::move(notes));
  return index;
}

void grow_topic(Reading& reading, int cluster, int topic, int partitions, int replicas) {
  const int brokers = reading.scenario.clusters[cluster].brokers;
  const auto& where = reading.clusters[cluster].topics[topic].where;
  auto& assignment = reading.scenario.clusters[cluster].topics[topic].assignment;
  if (replicas > limits::replicas) {
    throw InputError(where, fmt::format("a replication factor of {} is not modelled", replicas),
                     fmt::format("use at most {}", limits::replicas));
  }
  while (std::ssize(assignment) < partitions) {
    const int leader = reading.clusters[cluster].next_leader;
    claim_partitions(reading, cluster, 1, where);
    auto& holders = assignment.emplace_back();
    for (int replica = 0; replica < replicas; ++replica) holders.push_back((leader + replica) % brokers);
  }
}

int lookup_topic(const Reading& reading, int cluster, const std::string& name, const Node& node) {
  const auto& index = reading.clusters[cluster].topic_index;
  if (const auto found = index.find(name); found != index.end()) return found->second;
  Words names;
  for (const auto& entry : index) names.push_back(entry.first);
  node.refuse(
      fmt::format("{}: cluster '{}' has no topic '{}'", node.key, reading.scenario.clusters[cluster].name, name),
      suggest(name, names));
}

TopicSet lookup_topics(const Reading& reading, const Node& node) {
  const auto parts = split(text_of(node), '/');
  if (parts.size() != 2) {
    node.refuse(fmt::format("{}: '{}' does not name a topic", node.key, node.text), "write cluster/topic");
  }
  TopicSet set{.cluster = lookup(reading.scenario.clusters, parts[0], node, "cluster")};
  if (parts[1].find_first_of("*?[") == std::string::npos) {
    set.topics = {lookup_topic(reading, set.cluster, parts[1], node)};
    return set;
  }
  if (parts[1].size() > longest_glob) {
    node.refuse(fmt::format("{}: this glob has over {} characters", node.key, format_count(longest_glob)),
                "shorten it");
  }
  const auto& topics = reading.scenario.clusters[set.cluster].topics;
  Words declared;
  for (int topic = 0; topic < std::ssize(topics); ++topic) {
    if (!reading.clusters[set.cluster].topics[topic].mirrors.empty()) continue;
    declared.push_back(topics[topic].name);
    if (fnmatch(parts[1].c_str(), topics[topic].name.c_str(), 0) == 0) set.topics.push_back(topic);
  }
  if (set.topics.empty()) {
    node.refuse(fmt::format("{}: '{}' matches no topic that cluster '{}' declares", node.key, parts[1], parts[0]),
                declared.empty() ? "declare one first" : "write a glob, as in events-*, over " + some_of(declared));
  }
  return set;
}

TopicSet lookup_topic_list(const Reading& reading, const Section& pipeline, const Node& node, std::string_view verb) {
  TopicSet all;
  std::set<int> seen;
  for (const auto* item : one_or_more(node)) {
    const auto set = lookup_topics(reading, *item);
    if (!all.topics.empty() && set.cluster != all.cluster) {
      item->refuse(fmt::format("{} {} two clusters", pipeline.what(), verb), "give each cluster a pipeline of its own");
    }
    all.cluster = set.cluster;
    for (const int topic : set.topics) {
      const auto& name = reading.scenario.clusters[all.cluster].topics[topic].name;
      if (!seen.insert(topic).second)
        item->refuse(fmt::format("{}: '{}' is named twice", node.key, name), "name it once");
      all.topics.push_back(topic);
    }
  }
  if (all.topics.empty()) node.refuse(fmt::format("`{}` is empty", node.key), "write cluster/topic");
  return all;
}

}  // namespace mirrorlab::reader
