#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "settings/catalogue/key.hpp"
#include "settings/setting.hpp"

// What is known of a real cluster's topics.
namespace mirrorlab::init {

struct FleetTopic {
  std::string name;
  int partitions = 0;
  std::optional<int> replicas;
  std::vector<std::vector<int>> holders;  // By partition, the real ids of its brokers. Empty if they are not known.
  settings::Entries config;
  std::vector<double> rates;  // By partition, in records of `record_size` a second. Empty for an idle topic.
  Bytes record_size = 0;
  bool size_is_guessed = false;

  // Sets the rates and the size so that the topic's records, its bytes and each partition's bytes come out the same.
  void set_load(double records_per_second, std::vector<double> bytes_by_partition);
};

struct Fleet {
  std::string origin;                // In words.
  std::optional<std::string> table;  // The user's own CSV, as the scenario names it.
  std::vector<FleetTopic> topics;
  std::vector<int> brokers;  // Their real ids, in order; empty if they are not known.
  bool all_brokers_seen = false;
  Bytes largest_record = 0;
  settings::Entries broker_config;
  std::vector<std::string> broker_keys;  // All that its brokers know, which tells of their version.

  [[nodiscard]] int partitions() const;
  [[nodiscard]] bool has_rates() const;
};

inline constexpr Bytes guessed_record_size = 1000;

// Kafka's own, such as __consumer_offsets.
inline bool is_internal(std::string_view topic) { return topic.starts_with("__"); }

// Those that the model reads and that hold a plain word or number, and so nothing secret.
settings::Entries modelled_entries(const settings::Catalogue& catalogue, const settings::Entries& entries);

// These three throw InputError.
void require_few_partitions(std::int64_t count, const Location& where);
Fleet read_table(std::string_view bytes, const std::string& file);
Fleet read_description(std::string_view bytes, const std::string& file);

// Whether this is what kafka-topics.sh --describe prints.
bool is_description(std::string_view text);

}  // namespace mirrorlab::init
