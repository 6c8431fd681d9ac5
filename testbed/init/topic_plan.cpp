#include "testbed/init/topic_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/format.hpp"
#include "base/text.hpp"
#include "settings/formats/syntax.hpp"
#include "testbed/init/guesses.hpp"
#include "testbed/init/names.hpp"

namespace mirrorlab::init {
namespace {

using settings::yaml_scalar;

// Beyond these, a list in the scenario itself would be too long to read, or to be read.
constexpr std::size_t most_listed_topics = 100;
constexpr int most_listed_partitions = 2000;
constexpr int most_configured_topics = 10'000;
constexpr std::size_t most_weights = 100'000;

// Four digits, and never an exponent.
std::string figure(double number) {
  if (number == 0) return "0";
  const int decimals = std::clamp(3 - static_cast<int>(std::floor(std::log10(number))), 0, 12);
  auto text = fmt::format("{:.{}f}", number, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

double sum_of(const std::vector<double>& rates) { return std::accumulate(rates.begin(), rates.end(), 0.0); }

bool is_even(const std::vector<double>& rates) {
  return std::ranges::all_of(rates, [&](double rate) { return rate == rates.front(); });
}

// Without weights, a load into several topics gives each an equal part, however many partitions it has.
void write_load(Sheet& sheet, std::string_view name, const std::string& into, const FleetTopic& topic,
                bool spans_topics) {
  sheet.open(name);
  sheet.set("into", into);
  sheet.set("rate", figure(sum_of(topic.rates)) + " records/s");
  sheet.set("record_size", Stated{fmt::format("{} B", topic.record_size),
                                  topic.size_is_guessed ? "its records could not be read" : ""});
  if (topic.rates.size() > most_weights) {
    sheet.guess("skew", "0", "there are too many partitions to list their weights");
  } else if (spans_topics || !is_even(topic.rates)) {
    std::vector<std::string> weights;
    for (const double rate : topic.rates) weights.push_back(figure(rate));
    sheet.set("weights", "[" + join(weights, ", ") + "]");
  }
  sheet.close();
}

FleetTopic merged(const Fleet& fleet) {
  FleetTopic all;
  double records = 0;
  std::vector<double> bytes;
  for (const auto& topic : fleet.topics) {
    records += sum_of(topic.rates);
    all.size_is_guessed = all.size_is_guessed || topic.size_is_guessed;
    for (int partition = 0; partition < topic.partitions; ++partition) {
      bytes.push_back(topic.rates.empty() ? 0 : topic.rates[partition] * static_cast<double>(topic.record_size));
    }
  }
  all.set_load(records, std::move(bytes));
  return all;
}

// Empty if some partition is being moved, so that the topic has no one replication factor.
std::string assignment_of(const FleetTopic& topic, const std::vector<int>& brokers) {
  std::vector<std::string> partitions;
  for (const auto& holders : topic.holders) {
    if (std::ssize(holders) != topic.replicas) return "";
    std::vector<std::string> ids;
    for (const int id : holders)
      ids.push_back(std::to_string(std::ranges::lower_bound(brokers, id) - brokers.begin() + 1));
    partitions.push_back("[" + join(ids, ", ") + "]");
  }
  return partitions.empty() ? "" : "[" + join(partitions, ", ") + "]";
}

}  // namespace

TopicPlan::TopicPlan(const Fleet* fleet, std::string cluster, std::string example,
                     std::optional<std::string_view> through)
    : fleet_(fleet), cluster_(std::move(cluster)), example_(std::move(example)), through_(through) {}

std::string TopicPlan::all_topics() const {
  if (fleet_ == nullptr) return yaml_scalar(cluster_ + "/" + example_);
  return yaml_scalar(cluster_ + "/" + (fleet_->topics.size() == 1 ? fleet_->topics.front().name : "*"));
}

bool TopicPlan::is_listed() const {
  return !uses_users_table() && fleet_->topics.size() <= most_listed_topics &&
         fleet_->partitions() <= most_listed_partitions;
}

bool TopicPlan::has_own_loads() const { return fleet_ == nullptr || through_ || !fleet_->has_rates() || is_listed(); }

std::string TopicPlan::table() const {
  if (fleet_ == nullptr || uses_users_table() || is_listed()) return "";
  const bool with_rates = !has_own_loads();
  std::string text = with_rates ? "topic,partitions,replication_factor,partition,rate,record_size\n"
                                : "topic,partitions,replication_factor\n";
  for (const auto& topic : fleet_->topics) {
    const auto start =
        fmt::format("{},{},{}", topic.name, topic.partitions, topic.replicas ? std::to_string(*topic.replicas) : "");
    if (topic.rates.empty() || !with_rates) text += start + (with_rates ? ",,0,\n" : "\n");
    for (std::size_t partition = 0; with_rates && partition < topic.rates.size(); ++partition) {
      text +=
          fmt::format("{},{},{} records/s,{} B\n", start, partition, figure(topic.rates[partition]), topic.record_size);
    }
  }
  return text;
}

void TopicPlan::write_topics(Sheet& sheet, const std::string& table_name, int brokers) const {
  if (fleet_ == nullptr) {
    sheet.open("topics");
    sheet.guess(example_, fmt::format("{{partitions: 6, replication_factor: {}}}", std::min(brokers, 3)),
                "name your own, or give init a topic table");
    return sheet.close();
  }
  if (uses_users_table())
    return sheet.set("topics_file", yaml_scalar(fleet_->table.value_or("")),
                     has_own_loads() ? "" : "It also makes the loads.");
  std::vector<const FleetTopic*> listed;
  for (const auto& topic : fleet_->topics) {
    if (is_listed() || !topic.config.empty()) listed.push_back(&topic);
  }
  if (!is_listed()) {
    const auto guessed = std::ranges::count_if(fleet_->topics, &FleetTopic::size_is_guessed);
    if (guessed > 0)
      sheet.comment(fmt::format("GUESS: the record size of {} in this table.", counted(guessed, "topic")));
    sheet.guess("topics_file", yaml_scalar(table_name), "brokers lead its partitions in turn, not as they really do");
    // A topic under `topics` would come out of its turn, and the weights of a load go by turn.
    if (std::ssize(listed) > most_configured_topics || (through_ && !listed.empty())) {
      return sheet.comment(
          fmt::format("GUESS: the brokers' settings stand in for those of {}.", counted(std::ssize(listed), "topic")));
    }
  }
  if (listed.empty()) return;
  if (is_listed() && !fleet_->brokers.empty() &&
      (fleet_->brokers.front() != 1 || fleet_->brokers.back() != std::ssize(fleet_->brokers))) {
    sheet.comment(fmt::format("Brokers are numbered from 1, in the order of their real ids, which start at {}.",
                              fleet_->brokers.front()));
  }
  sheet.open("topics");
  for (const auto* topic : listed) write_topic(sheet, *topic);
  sheet.close();
}

void TopicPlan::write_topic(Sheet& sheet, const FleetTopic& topic) const {
  sheet.open(topic.name);
  if (is_listed()) {
    sheet.set("partitions", std::to_string(topic.partitions));
    if (topic.replicas) sheet.set("replication_factor", std::to_string(*topic.replicas));
    if (const auto assignment = assignment_of(topic, fleet_->brokers); !assignment.empty())
      sheet.set("assignment", assignment);
  }
  write_settings(sheet, "config", topic.config, {});
  sheet.close();
}

void TopicPlan::write_loads(Sheet& sheet) const {
  const auto into = through_ ? std::string(*through_) : all_topics();
  if (fleet_ == nullptr || !fleet_->has_rates()) {
    sheet.open(names::load);
    sheet.set("into", into);
    sheet.guess("rate", "1 MB/s", "your peak, of uncompressed payload");
    sheet.guess("record_size", "1 kB", "your mean record");
    sheet.close();
  } else if (through_) {
    write_load(sheet, names::load, into, merged(*fleet_), fleet_->topics.size() > 1);
  } else if (is_listed()) {
    int number = 0;
    for (const auto& topic : fleet_->topics) {
      if (topic.rates.empty()) continue;
      // A topic's name may be too long for a load, or be taken.
      auto name = fmt::format("{}-{}", names::load, topic.name);
      if (name.size() > 100 || name.find('.') != std::string::npos) name = fmt::format("load{}", ++number);
      write_load(sheet, name, yaml_scalar(cluster_ + "/" + topic.name), topic, false);
    }
  }
}

}  // namespace mirrorlab::init
