// What kafka-topics.sh --describe prints, from Kafka 0.8 on.

#include <fmt/core.h>
#include <re2/re2.h>

#include <map>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/topics.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/formats/encoding.hpp"
#include "testbed/init/fleet.hpp"

namespace mirrorlab::init {
namespace {

constexpr const char* whole_output = "save all that kafka-topics.sh --describe prints, with no filter but --topic";

// Commas part the settings, and also the items of one, as in cleanup.policy=compact,delete.
settings::Entries configs_in(const std::string& list, const Location& where) {
  settings::Entries entries;
  for (const auto& piece : split(list, ',')) {
    if (const auto equals = piece.find('='); equals != std::string::npos) {
      entries.push_back({piece.substr(0, equals), piece.substr(equals + 1), where});
    } else if (!entries.empty()) {
      entries.back().value += "," + piece;
    }
  }
  return modelled_entries(settings::topic_keys(), entries);
}

class DescriptionReader {
 public:
  void read_line(const std::string& line, const Location& where) {
    static const RE2 start(R"(^Topic:\s*(\S+))");
    static const RE2 summary(R"(\sPartitionCount:\s*(\d{1,9})\s+ReplicationFactor:\s*(\d{1,9})(?:\s|$))");
    static const RE2 configs(R"(\sConfigs:\s*(\S*))");
    static const RE2 partition(
        R"(\sPartition:\s*(\d{1,9})\s+Leader:\s*\S+\s+Replicas:\s*((?:\d{1,9},\s?)*\d{1,9})\s+Isr:)");
    static const RE2 adding(R"(\sAdding Replicas:\s*([\d,]+))");
    std::string name;
    // Prompts and the tool's own log lines may stand between.
    if (!RE2::PartialMatch(line, start, &name) || is_internal(name)) return;
    reader::check_topic_name(name, where);
    Listed& topic = topics_.try_emplace(name, Listed{.where = where}).first->second;
    int number = 0;
    int replicas = 0;
    std::string list;
    if (RE2::PartialMatch(line, summary, &number, &replicas)) {
      if (topic.partitions) refuse_repeat(name, where);
      topic.partitions = number;
      topic.replicas = replicas;
      if (RE2::PartialMatch(line, configs, &list)) topic.config = configs_in(list, where);
    } else if (RE2::PartialMatch(line, partition, &number, &list)) {
      auto holders = ids_in(list);
      brokers_.insert(holders.begin(), holders.end());
      if (RE2::PartialMatch(line, adding, &list)) {
        for (const int id : ids_in(list)) std::erase(holders, id);
      }
      if (!topic.holders.emplace(number, std::move(holders)).second) refuse_repeat(name, where);
    } else {
      throw InputError(where, "this line describes neither a topic nor a partition in full", whole_output);
    }
  }

  Fleet fleet(const std::string& file) {
    Fleet fleet{.origin = file, .brokers = {brokers_.begin(), brokers_.end()}};
    std::int64_t all_partitions = 0;
    for (auto& [name, listed] : topics_) {
      const int count = listed.partitions.value_or(0);
      const bool is_whole = listed.holders.empty() ||
                            (std::ssize(listed.holders) == count && listed.holders.rbegin()->first == count - 1);
      if (count == 0)
        throw InputError(listed.where, fmt::format("no line says how many partitions '{}' has", name), whole_output);
      if (!is_whole) {
        throw InputError(listed.where,
                         fmt::format("'{}' has {}, but the lines of only some of them or of others follow", name,
                                     counted(count, "partition")),
                         whole_output);
      }
      require_few_partitions(all_partitions += count, listed.where);
      if (listed.replicas < 1 || listed.replicas > reader::limits::replicas) {
        throw InputError(listed.where, fmt::format("a replication factor of {} is not modelled", listed.replicas),
                         "leave this topic out");
      }
      auto& topic = fleet.topics.emplace_back(FleetTopic{
          .name = name, .partitions = count, .replicas = listed.replicas, .config = std::move(listed.config)});
      for (auto& [number, holders] : listed.holders) topic.holders.push_back(std::move(holders));
    }
    if (fleet.topics.empty()) throw InputError({file}, "this describes no topic but Kafka's own", whole_output);
    return fleet;
  }

 private:
  struct Listed {
    Location where;
    std::optional<int> partitions;
    int replicas = 0;
    settings::Entries config;
    std::map<int, std::vector<int>> holders;
  };

  [[noreturn]] static void refuse_repeat(const std::string& name, const Location& where) {
    throw InputError(where, fmt::format("this repeats what an earlier line says of '{}'", name),
                     "keep the output of one run, for one cluster");
  }

  std::map<std::string, Listed> topics_;
  std::set<int> brokers_;
};

}  // namespace

bool is_description(std::string_view text) {
  static const RE2 line(R"((?m)^\s*Topic:\s*\S+\s.*\bPartition(Count)?:)");
  return RE2::PartialMatch({text.data(), text.size()}, line);
}

Fleet read_description(std::string_view bytes, const std::string& file) {
  DescriptionReader reader;
  Location where{file};
  for (const auto& line : split(settings::plain_text(bytes, file), '\n')) {
    ++where.line;
    reader.read_line(line, where);
  }
  return reader.fleet(file);
}

}  // namespace mirrorlab::init
