#include "testbed/init/survey.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>
#include <span>
#include <thread>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/files.hpp"
#include "experiment/source.hpp"
#include "replicator/live/clock.hpp"
#include "replicator/live/config/placeholders.hpp"
#include "replicator/live/config/security.hpp"
#include "replicator/live/mirror/admin.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/properties.hpp"
#include "settings/wording.hpp"
#include "testbed/init/broker_settings.hpp"
#include "testbed/init/record_sizes.hpp"

namespace mirrorlab::init {
namespace {

using live::now;

constexpr std::size_t partitions_a_request = 1000;

std::string address_of(const Request& request) {
  static const RE2 addresses(R"((?:source=)?([\w.:\[\]-]+:\d{1,5}(?:,[\w.:\[\]-]+:\d{1,5})*))");
  std::string address;
  if (RE2::FullMatch(request.bootstrap.value_or(""), addresses, &address)) return address;
  throw InputError({"--bootstrap"}, "this is not the address of a cluster",
                   "write HOST:PORT, with commas between several");
}

live::Properties access_to(const Request& request, settings::Warnings& warnings) {
  live::AccessKeys keys;
  if (const auto& path = request.command_config) {
    for (auto& entry : live::expand_placeholders(
             settings::read_properties(read_config_file(*path, {"--command-config"}), *path, warnings))) {
      if (live::is_access_key(entry.key)) keys[entry.key] = entry;
    }
  }
  keys["bootstrap.servers"] = {"bootstrap.servers", address_of(request), {"--bootstrap"}};
  return live::translate_access(keys, warnings);
}

class Surveyor {
 public:
  Surveyor(const Request& request, const Progress& progress, settings::Warnings& warnings)
      : request_(request),
        progress_(progress),
        warnings_(warnings),
        access_(access_to(request, warnings)),
        admin_(
            access_, "to survey", request.timeout, [](const live::News& /*news*/) {}, [this] { return report(0); }),
        fleet_{.origin = "the cluster at " + address_of(request), .all_brokers_seen = true} {}

  Fleet run() {
    const RE2 wanted(request_.topics.value_or(".*"), RE2::Quiet);
    if (!wanted.ok())
      throw InputError({"--topics"}, "this is not a regular expression", "write one as in orders.*|payments");
    admin_.topics();  // Waits for a connection, and explains if there is none.
    list_topics(wanted);
    read_configs();
    auto flows = sample_flows();
    measure_records(access_, flows, request_.timeout, [this] { report(1); });
    for (auto first = flows.begin(); first != flows.end();) {
      const auto last =
          std::find_if(first, flows.end(), [&](const PartitionFlow& flow) { return flow.topic != first->topic; });
      add_load({first, last});
      first = last;
    }
    if (!fleet_.has_rates())
      warn(fmt::format("nothing was written in the {} of the sample", format_duration(request_.sample)),
           "try a longer --sample, or a busier hour");
    return std::move(fleet_);
  }

 private:
  struct Reading {
    Offset end = 0;
    Instant at;
  };

  bool report(double share) const {
    if (progress_) progress_(share);
    return false;
  }

  void warn(std::string cause, std::string fix) {
    settings::warn(warnings_, {"--bootstrap"}, std::move(cause), std::move(fix));
  }

  void list_topics(const RE2& wanted) {
    const rd_kafka_metadata_t* answer = nullptr;
    if (const auto error =
            rd_kafka_metadata(admin_.client().get(), 1, nullptr, &answer, live::whole_millis(request_.timeout))) {
      throw RunError(fmt::format("{} does not list its topics: {}", fleet_.origin, rd_kafka_err2str(error)));
    }
    const live::Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy> metadata(answer);
    std::set<int> brokers;
    for (const auto& broker : std::span(metadata->brokers, metadata->broker_cnt)) brokers.insert(broker.id);
    if (!brokers.empty()) answering_broker_ = *brokers.begin();
    std::map<std::string, const rd_kafka_metadata_topic_t*> topics;
    for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
      if (topic.partition_cnt > 0 && !is_internal(topic.topic) && RE2::FullMatch(topic.topic, wanted))
        topics[topic.topic] = &topic;
    }
    for (const auto& [name, listed] : topics) {
      auto& topic = fleet_.topics.emplace_back(FleetTopic{.name = name, .partitions = listed->partition_cnt});
      topic.holders.resize(topic.partitions);
      for (const auto& partition : std::span(listed->partitions, listed->partition_cnt)) {
        auto& holders = topic.holders.at(partition.id);
        holders.assign(partition.replicas, partition.replicas + partition.replica_cnt);
        brokers.insert(holders.begin(), holders.end());
        topic.replicas = std::min(topic.replicas.value_or(partition.replica_cnt), partition.replica_cnt);
        if (partition.leader >= 0) {
          led_.push_back({name, partition.id});
        } else {
          warn("some partitions have no leader, and are taken to be idle",
               "survey the cluster again once it is healthy");
        }
      }
    }
    if (topics.empty()) {
      throw InputError({request_.topics ? "--topics" : "--bootstrap"},
                       fmt::format("{} lists no {}topic", fleet_.origin, request_.topics ? "such " : ""),
                       "check --topics, and that this user may describe them");
    }
    require_few_partitions(fleet_.partitions(), {"--bootstrap"});
    fleet_.brokers.assign(brokers.begin(), brokers.end());
  }

  // A user who may not read settings still gets topics and rates.
  void read_configs() {
    std::vector<std::string> names;
    for (const auto& topic : fleet_.topics) names.push_back(topic.name);
    try {
      auto configs = admin_.configs(names);
      for (auto& topic : fleet_.topics) topic.config = modelled_entries(settings::topic_keys(), configs[topic.name]);
    } catch (const RunError& error) {
      warn(fmt::format("the topics' settings are left at their defaults: {}", error.what()),
           "allow DescribeConfigs on them");
    }
    try {
      const auto all = describe_broker(admin_.client(), answering_broker_, request_.timeout);
      fleet_.broker_config = modelled_entries(settings::broker_keys(), all.changed);
      fleet_.broker_keys = all.keys;
    } catch (const RunError& error) {
      warn(fmt::format("the brokers' settings are left at their defaults: {}", error.what()),
           "allow DescribeConfigs on the cluster, or name its server.properties");
    }
  }

  [[nodiscard]] std::vector<Reading> end_offsets() const {
    std::vector<Reading> readings;
    for (std::size_t from = 0; from < led_.size(); from += partitions_a_request) {
      const auto some = std::span(led_).subspan(from, std::min(partitions_a_request, led_.size() - from));
      const auto ends =
          live::list_offsets(admin_.client(), {some.begin(), some.end()}, live::Bound::end, request_.timeout);
      if (!ends)
        throw RunError(fleet_.origin +
                       " does not give the end offsets of every partition; try again once no leader is moving");
      const Instant at = now();
      for (const Offset end : *ends) readings.push_back({end, at});
    }
    return readings;
  }

  // Of the partitions that are written to, topic by topic.
  [[nodiscard]] std::vector<PartitionFlow> sample_flows() const {
    std::ignore = end_offsets();  // Connecting to each leader takes time that must not count.
    const auto before = end_offsets();
    const Instant start = now();
    for (Instant at = start; at < start + request_.sample; at = now()) {
      report(to_seconds(at - start) / to_seconds(request_.sample));
      std::this_thread::sleep_for(std::min<Duration>(100ms, start + request_.sample - at));
    }
    const auto after = end_offsets();
    std::vector<PartitionFlow> flows;
    for (std::size_t index = 0; index < led_.size(); ++index) {
      const Count records = after[index].end - before[index].end;
      if (records <= 0) continue;
      flows.push_back({.topic = led_[index].topic,
                       .partition = led_[index].partition,
                       .first = before[index].end,
                       .end = after[index].end,
                       .rate = static_cast<double>(records) / to_seconds(after[index].at - before[index].at)});
    }
    return flows;
  }

  // A partition that was not read is taken to have the records of its topic's others.
  void add_load(std::span<const PartitionFlow> flows) {
    FleetTopic& topic = *std::ranges::lower_bound(fleet_.topics, flows.front().topic, {}, &FleetTopic::name);
    double measured_records = 0;
    double measured_bytes = 0;
    for (const auto& flow : flows) {
      measured_records += flow.record_size ? flow.rate : 0;
      measured_bytes += flow.rate * flow.record_size.value_or(0);
    }
    topic.size_is_guessed = measured_records == 0;
    if (topic.size_is_guessed)
      warn("the records of some topics could not be read, so their size is a guess", "allow Read on them");
    const double usual = topic.size_is_guessed ? guessed_record_size : measured_bytes / measured_records;
    double records = 0;
    std::vector<double> bytes(topic.partitions);
    for (const auto& flow : flows) {
      records += flow.rate;
      bytes[flow.partition] = flow.rate * flow.record_size.value_or(usual);
    }
    topic.set_load(records, std::move(bytes));
    fleet_.largest_record = std::max(fleet_.largest_record, topic.record_size);
  }

  const Request& request_;
  const Progress& progress_;
  settings::Warnings& warnings_;
  live::Properties access_;
  live::Admin admin_;
  Fleet fleet_;
  int answering_broker_ = 0;
  std::vector<live::TopicPartition> led_;
};

}  // namespace

Fleet survey(const Request& request, const Progress& progress, settings::Warnings& warnings) {
  if (request.sample < 1s || request.sample > 1h)
    throw InputError({"--sample"}, "rates cannot be sampled for this long", "give from 1 s to 1 h");
  if (request.timeout < 1s || request.timeout > 1h)
    throw InputError({"--timeout"}, "a request cannot be given this long", "give from 1 s to 1 h");
  return Surveyor(request, progress, warnings).run();
}

}  // namespace mirrorlab::init
