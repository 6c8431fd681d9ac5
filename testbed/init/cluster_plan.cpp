#include "testbed/init/cluster_plan.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "settings/broker_config.hpp"
#include "settings/catalogue/broker.hpp"
#include "settings/formats/json.hpp"
#include "testbed/init/guesses.hpp"

namespace mirrorlab::init {
namespace {

constexpr int usual_replicas = 3;

// Newest first.
const std::vector<std::string>& releases() {
  static const std::vector<std::string> all{settings::newest_kafka_version().text(),
                                            "4.0",
                                            "3.9",
                                            "3.8",
                                            "3.7",
                                            "3.6",
                                            "3.5",
                                            "3.4",
                                            "3.3",
                                            "3.2",
                                            "3.0",
                                            "2.8",
                                            "2.6",
                                            "2.4"};
  return all;
}

// A live broker does not say its version, but lists every key that it knows.
Stated version_knowing(const std::vector<std::string>& keys) {
  const auto misfits = [&](const std::string& release) {
    const Version version = Version::parse(release).value_or(Version{});
    return std::ranges::count_if(settings::broker_keys().keys(), [&](const auto& named) {
      return named.second.life.contains(version) != (std::ranges::count(keys, named.first) > 0);
    });
  };
  return {*std::ranges::min_element(releases(), {}, misfits), "from the keys that its brokers know"};
}

struct Broker {
  settings::Entries copied;
  settings::Entries guessed;
  settings::BrokerConfig config;
};

Broker resolve(const ClusterPlan& plan, const std::string& release, settings::Warnings& warnings) {
  const Version version = settings::parse_kafka_version(release, {"--kafka"}, warnings);
  auto entries = entries_in(plan.files);
  Broker broker{.guessed = stand_ins(settings::broker_keys(), version, settings::plain_assignments(entries))};
  if (plan.fleet != nullptr && plan.files.empty()) broker.copied = plan.fleet->broker_config;
  for (const auto* more : {&broker.copied, &broker.guessed}) entries.insert(entries.end(), more->begin(), more->end());
  broker.config = settings::resolve_broker(version, entries, warnings);
  return broker;
}

void guess_also(Broker& broker, const std::string& key, std::int64_t value, const char* reason) {
  for (auto* entries : {&broker.copied, &broker.guessed})
    std::erase_if(*entries, [&](const auto& entry) { return entry.key == key; });
  broker.guessed.push_back({key, std::to_string(value), {reason}});
}

Stated brokers_of(const ClusterPlan& plan, const settings::BrokerConfig& config) {
  const Fleet* fleet = plan.fleet != nullptr ? plan.fleet : plan.like;
  int least =
      std::max({plan.brokers_needed, config.default_replication_factor, config.topic_defaults.min_insync_replicas});
  if (plan.fleet != nullptr) {
    for (const auto& topic : plan.fleet->topics) least = std::max(least, topic.replicas.value_or(usual_replicas));
  }
  const int seen = fleet != nullptr ? static_cast<int>(fleet->brokers.size()) : 0;
  if (plan.fleet == nullptr && seen >= std::max(least, usual_replicas))
    return {std::to_string(seen), "as many as the source has"};
  if (plan.fleet != nullptr && seen >= least)
    return {std::to_string(seen), fleet->all_brokers_seen ? "" : "those that hold a replica"};
  if (least > usual_replicas || (plan.fleet != nullptr && seen > 0))
    return {std::to_string(least), "the fewest that its replication factors allow"};
  return {std::to_string(usual_replicas), "a small cluster"};
}

}  // namespace

int write_cluster(Sheet& sheet, const ClusterPlan& plan, const std::optional<std::string>& version) {
  const Fleet* fleet = plan.fleet != nullptr ? plan.fleet : plan.like;
  const auto attempt = [&](const std::string& release, settings::Warnings& warnings) {
    resolve(plan, release, warnings);
  };
  Stated release = best_fit(version, {releases().front(), "3.9", "2.8"}, attempt);
  if (!version && plan.fleet != nullptr && !fleet->broker_keys.empty()) release = version_knowing(fleet->broker_keys);
  settings::Warnings repeated;
  Broker broker = resolve(plan, release.value, repeated);

  const bool leaves_replicas_open =
      plan.fleet != nullptr && std::ranges::any_of(fleet->topics, [](const auto& topic) { return !topic.replicas; });
  if (leaves_replicas_open && !broker.config.origins.contains("default.replication.factor")) {
    guess_also(broker, "default.replication.factor", usual_replicas, "the table gives no replication_factor");
  }
  if (plan.fleet != nullptr && fleet->largest_record > broker.config.topic_defaults.max_message_bytes) {
    guess_also(broker, "message.max.bytes", 2 * std::min(fleet->largest_record, GiB - 1),
               "room for the largest records");
  }
  const Stated brokers = brokers_of(plan, broker.config);
  sheet.set("site", plan.site);
  sheet.set("brokers", brokers);
  sheet.set("kafka", Stated{settings::json_text(release.value), release.doubt});
  if (!plan.files.empty()) sheet.set("config_file", Stated{links_to(plan.files), plan.doubt});
  write_settings(sheet, "config", broker.copied, broker.guessed);
  return std::stoi(brokers.value);
}

}  // namespace mirrorlab::init
