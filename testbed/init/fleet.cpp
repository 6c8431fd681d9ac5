#include "testbed/init/fleet.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "base/format.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/topic_table.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::init {
namespace {

// A topic has one record size here, so a partition's rate stands for its share of the bytes.
void set_rates(FleetTopic& topic, const std::vector<const reader::TableRow*>& rows) {
  double records = 0;
  std::vector<double> bytes(topic.partitions);
  for (const auto* row : rows) {
    const double rate = row->records_per_second * static_cast<double>(row->record_size);
    records += row->records_per_second;
    if (row->partition) {
      bytes[*row->partition] = rate;
    } else {
      std::ranges::fill(bytes, rate / topic.partitions);
    }
  }
  topic.set_load(records, std::move(bytes));
}

}  // namespace

void FleetTopic::set_load(double records_per_second, std::vector<double> bytes_by_partition) {
  if (records_per_second <= 0) return;
  const double bytes = std::accumulate(bytes_by_partition.begin(), bytes_by_partition.end(), 0.0);
  record_size = std::max<Bytes>(1, std::llround(bytes / records_per_second));
  rates = std::move(bytes_by_partition);
  for (double& rate : rates) rate *= records_per_second / bytes;
}

int Fleet::partitions() const {
  return std::accumulate(topics.begin(), topics.end(), 0,
                         [](int sum, const FleetTopic& topic) { return sum + topic.partitions; });
}

bool Fleet::has_rates() const {
  return std::ranges::any_of(topics, [](const FleetTopic& topic) { return !topic.rates.empty(); });
}

settings::Entries modelled_entries(const settings::Catalogue& catalogue, const settings::Entries& entries) {
  settings::Entries kept;
  for (const auto& entry : entries) {
    const settings::Key* key = catalogue.find(entry.key);
    const bool is_read = key != nullptr && key->role == settings::Role::modelled && key->type != settings::Type::opaque;
    if (is_read && settings::shown_entry(entry) != entry.key) kept.push_back(entry);
  }
  return kept;
}

Fleet read_table(std::string_view bytes, const std::string& file) {
  settings::Warnings repeated;  // They come again when the scenario is read.
  const auto rows = reader::read_topic_table({file, bytes}, repeated);
  Fleet fleet{.origin = file};
  std::map<std::string_view, std::size_t> places;
  std::vector<std::vector<const reader::TableRow*>> rows_by_topic;
  int all_partitions = 0;
  for (const auto& row : rows) {
    const auto [place, is_new] = places.emplace(row.topic, fleet.topics.size());
    if (is_new) {
      fleet.topics.push_back({.name = row.topic, .replicas = row.replication_factor});
      rows_by_topic.emplace_back();
    }
    int& partitions = fleet.topics[place->second].partitions;
    all_partitions -= partitions;
    partitions = std::max({partitions, row.partitions.value_or(0), row.partition.value_or(0) + 1});
    all_partitions += partitions;
    require_few_partitions(all_partitions, row.where);
    fleet.largest_record = std::max(fleet.largest_record, row.record_size);
    rows_by_topic[place->second].push_back(&row);
  }
  for (std::size_t index = 0; index < fleet.topics.size(); ++index)
    set_rates(fleet.topics[index], rows_by_topic[index]);
  return fleet;
}

void require_few_partitions(std::int64_t count, const Location& where) {
  if (count <= reader::limits::partitions) return;
  throw InputError(where, "the topics have over " + format_count(reader::limits::partitions) + " partitions",
                   "take a part of the fleet");
}

}  // namespace mirrorlab::init
