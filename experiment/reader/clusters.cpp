#include <fmt/core.h>

#include "base/format.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/topic_table.hpp"
#include "experiment/reader/topics.hpp"
#include "settings/file_kind.hpp"

namespace mirrorlab::reader {
namespace {

// What the rows of a `topics_file` say of one topic.
struct TableTopic {
  Location where;
  int partitions = 0;
  std::optional<int> replicas;
};

std::map<std::string, TableTopic> table_topics(const std::vector<TableRow>& rows) {
  std::map<std::string, TableTopic> topics;
  for (const auto& row : rows) {
    auto& topic = topics.try_emplace(row.topic, TableTopic{row.where, 0, row.replication_factor}).first->second;
    topic.partitions = std::max({topic.partitions, row.partitions.value_or(0), row.partition.value_or(0) + 1});
  }
  return topics;
}

std::vector<std::vector<int>> read_assignment(const Node& node, int brokers) {
  std::vector<std::vector<int>> assignment;
  for (const auto* partition : items_of(node)) {
    if (!partition->is(Node::Kind::list) || items_of(*partition).empty()) {
      partition->refuse("`assignment` takes a list of broker ids for each partition",
                        "write it as in [[1, 2], [2, 3]]");
    }
    auto& holders = assignment.emplace_back();
    for (const auto* id : items_of(*partition)) {
      const int broker = whole_of(*id, 1, brokers) - 1;
      if (std::ranges::count(holders, broker) > 0) {
        id->refuse(fmt::format("broker {} holds a partition twice", broker + 1), "list each broker once");
      }
      holders.push_back(broker);
    }
    if (holders.size() != assignment.front().size() || holders.size() > limits::replicas) {
      partition->refuse(fmt::format("this partition has {}", counted(std::ssize(holders), "replica")),
                        fmt::format("give every partition the same number, at most {}", limits::replicas));
    }
  }
  if (assignment.empty()) node.refuse("`assignment` is empty", "list each partition's brokers, or remove the key");
  return assignment;
}

class ClusterReader {
 public:
  ClusterReader(Reading& reading, const Node& node)
      : reading_(reading),
        section_(node, fmt::format("cluster '{}'", node.key),
                 {"site", "brokers", "kafka", "host", "config_file", "config", "topics", "topics_file", "coordinator",
                  "costs"}),
        index_(static_cast<int>(reading.clusters.size())),
        cluster_(reading.scenario.clusters.emplace_back()),
        notes_(reading.clusters.emplace_back()) {}

  void read() {
    cluster_.name = section_.node().key;
    cluster_.site = site_of(reading_, section_);
    cluster_.brokers = whole_of(section_.require("brokers", "3"), 1, limits::brokers);
    cluster_.host = read_host(reading_, section_.find("host"));
    cluster_.costs = read_costs(reading_, section_.find("costs"), CostOwner::broker);
    auto entries = read_config_files(reading_, section_.find("config_file"));
    settings::refuse_kinds(entries, {settings::FileKind::mirror}, "a broker's",
                           "name a server.properties here, and give this file to a pipeline of kind mirror");
    for (auto& entry : entries_of(section_.find("config"))) entries.push_back(std::move(entry));
    cluster_.config = settings::resolve_broker(version(), entries, reading_.warnings);
    cluster_.entries = std::move(entries);
    read_topics();
  }

 private:
  Version version() {
    if (const auto* node = section_.find("kafka")) {
      return settings::parse_kafka_version(text_of(*node), node->where, reading_.warnings);
    }
    const auto newest = settings::newest_kafka_version();
    reading_.warn(
        section_.node().where,
        fmt::format("{} names no version, so the newest modelled, {}, is used", section_.what(), newest.text()),
        "set `kafka` to the version that you run");
    return newest;
  }

  void read_topics() {
    if (const auto* path = section_.find("topics_file")) {
      notes_.table = read_topic_table(open_file(reading_, *path), reading_.warnings);
      table_ = table_topics(notes_.table);
    }
    if (const auto* topics = section_.find("topics")) {
      for (const auto* topic : members_of(*topics)) declare(*topic);
    }
    for (const auto& row : notes_.table) {
      if (notes_.topic_index.contains(row.topic)) continue;
      const int topic = add_topic(reading_, index_, {.name = row.topic, .config = cluster_.config.topic_defaults},
                                  {.where = row.where});
      place(topic, nullptr, nullptr);
    }
  }

  void declare(const Node& node) {
    const Section section(node, fmt::format("topic '{}'", node.key),
                          {"partitions", "replication_factor", "assignment", "count", "config"});
    const TopicNotes notes{.where = node.where, .entries = entries_of(section.find("config"))};
    Topic topic{.name = node.key, .config = settings::resolve_topic(cluster_.config, notes.entries, reading_.warnings)};
    if (const auto* assignment = section.find("assignment")) {
      topic.assignment = read_assignment(*assignment, cluster_.brokers);
      check_agrees(*assignment, section.find("partitions"), topic.assignment.size());
      check_agrees(*assignment, section.find("replication_factor"), topic.assignment.front().size());
    }
    const auto* count = section.find("count");
    const int copies = count != nullptr ? whole_of(*count, 1, limits::partitions) : 1;
    for (int copy = 1; copy <= copies; ++copy) {
      if (count != nullptr) topic.name = fmt::format("{}-{}", node.key, copy);
      const int added = add_topic(reading_, index_, topic, notes);
      if (topic.assignment.empty()) place(added, section.find("partitions"), section.find("replication_factor"));
    }
  }

  static void check_agrees(const Node& assignment, const Node* stated, std::size_t actual) {
    if (stated == nullptr || whole_of(*stated, 1, limits::partitions) == static_cast<int>(actual)) return;
    blame(*stated, &assignment)
        .refuse(fmt::format("`{}` is {}, but `assignment` makes it {}", stated->key, stated->text, actual),
                "make them agree, or remove one");
  }

  // The scenario's own keys beat the table, which beats the broker's defaults.
  void place(int topic, const Node* stated_partitions, const Node* stated_replicas) {
    const auto& name = cluster_.topics[topic].name;
    int partitions = cluster_.config.default_partitions;
    int replicas = cluster_.config.default_replication_factor;
    std::string key = "default.replication.factor";
    auto where = notes_.topics[topic].where;
    if (const auto row = table_.find(name); row != table_.end()) {
      partitions = row->second.partitions;
      replicas = row->second.replicas.value_or(replicas);
      if (row->second.replicas) std::tie(key, where) = std::pair("replication_factor", row->second.where);
    }
    if (stated_partitions != nullptr) partitions = whole_of(*stated_partitions, 1, limits::partitions);
    if (stated_replicas != nullptr) {
      replicas = whole_of(*stated_replicas, 1, limits::replicas);
      key = stated_replicas->key;
      where = blame(*stated_replicas, section_.find("brokers")).where;
    }
    if (replicas > cluster_.brokers) {
      throw InputError(where,
                       fmt::format("topic '{}' has a {} of {}, but {} has {}", name, key, replicas, section_.what(),
                                   counted(cluster_.brokers, "broker")),
                       fmt::format("set its replication_factor to at most {}, or add brokers", cluster_.brokers));
    }
    grow_topic(reading_, index_, topic, partitions, replicas);
  }

  Reading& reading_;
  Section section_;
  int index_;
  Cluster& cluster_;
  ClusterNotes& notes_;
  std::map<std::string, TableTopic> table_;
};

}  // namespace

void read_clusters(Reading& reading) {
  for (const auto* node : things_in(reading.root, "clusters")) ClusterReader(reading, *node).read();
  const auto needs_kafka = [](const Node* pipeline) { return text_of(*pipeline->find("kind")) != "xdr"; };
  const auto pipelines = things_in(reading.root, "pipelines");
  if (reading.clusters.empty() && (pipelines.empty() || std::ranges::any_of(pipelines, needs_kafka))) {
    reading.root.refuse("the scenario has no cluster", "add one, as in clusters: {primary: {site: east, brokers: 3}}");
  }
}

}  // namespace mirrorlab::reader
