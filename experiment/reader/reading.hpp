#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "experiment/reader/values.hpp"
#include "experiment/source.hpp"

// What the parts of the scenario reader share.
namespace mirrorlab::reader {

// What a Topic does not say about itself.
struct TopicNotes {
  Location where;
  settings::Entries entries;  // Its own config, which a mirror may copy.
  std::vector<int> mirrors;   // Those that it came through, if a mirror made it.
};

// A row of a `topics_file`.
struct TableRow {
  Location where;
  std::string topic;
  std::optional<int> partitions;  // A row has one of these two.
  std::optional<int> partition;
  std::optional<int> replication_factor;
  double records_per_second = 0;
  Bytes record_size = 0;
  std::optional<double> compression_ratio;
};

struct ClusterNotes {
  std::vector<TopicNotes> topics;
  std::map<std::string, int> topic_index;   // Leaves out internal topics.
  std::map<std::string, int> metric_names;  // The same, with underscores for dots.
  int next_leader = 0;
  std::vector<TableRow> table;
  std::map<int, std::string> skipped;  // By topic: why a mirror passed it over.
};

struct NamedFile {
  std::string name;  // As errors show it.
  std::string_view bytes;
};

struct Reading {
  ScenarioSource& source;
  const Node& root;
  Scenario scenario;
  settings::Warnings warnings;
  Costs costs;                         // What clusters and pipelines start from.
  std::vector<ClusterNotes> clusters;  // Beside scenario.clusters.
  int partitions = 0;
  std::size_t shares = 0;
  std::size_t named_bytes = 0;
  std::size_t topic_config_bytes = 0;
  double load_factor = 1;
  bool compression_stated = false;

  void warn(Location where, std::string cause, std::string fix) {
    warnings.push_back({std::move(where), std::move(cause), std::move(fix)});
  }
};

template <typename Thing>
Words names_of(const std::vector<Thing>& things) {
  Words names;
  names.reserve(things.size());
  for (const auto& thing : things) names.push_back(thing.name);
  return names;
}

template <typename Thing>
std::optional<int> index_of(const std::vector<Thing>& things, std::string_view name) {
  const auto found = std::ranges::find(things, name, &Thing::name);
  if (found == things.end()) return std::nullopt;
  return static_cast<int>(found - things.begin());
}

// The index of the thing that `node` refers to by `name`. `noun` says what it has to be.
template <typename Thing>
int lookup(const std::vector<Thing>& things, const std::string& name, const Node& node, const std::string& noun) {
  if (const auto index = index_of(things, name)) return *index;
  node.refuse(node.key + ": there is no " + noun + " '" + name + "'", suggest(name, names_of(things)));
}

// files.cpp
NamedFile open_file(Reading& reading, const Node& path);
NamedFile open_config_file(Reading& reading, const Node& path);
settings::Entries read_config_files(Reading& reading, const Node* paths);

// costs.cpp. `owner` is empty for the top-level costs, which serve everything.
Costs read_costs(Reading& reading, const Node* node, std::optional<CostOwner> owner);

// host.cpp
HostSpec read_host(Reading& reading, const Node* node);

// network.cpp
void read_network(Reading& reading);
int site_of(const Reading& reading, const Section& thing);
void require_link(const Reading& reading, const Section& pipeline, int site, int cluster);

// clusters.cpp
void read_clusters(Reading& reading);

// pipelines.cpp and routes.cpp
void refuse_unmodelled_pipelines(const Node& root);
void read_pipelines(Reading& reading);
void wire_mirrors(Reading& reading, const std::vector<Location>& pipelines);

// loads.cpp
void read_loads(Reading& reading);
// Throws if a cluster that the load writes to would refuse a record of this size.
void check_record_fits(const Reading& reading, const Load& load, Bytes size, const Location& where);

// faults.cpp, totals.cpp, expectations.cpp and slips.cpp
void read_faults(Reading& reading);
void check_totals(const Reading& reading, const Node& duration);
void read_expectations(Reading& reading);
void warn_of_slips(Reading& reading);

}  // namespace mirrorlab::reader
