#include "experiment/spark_job.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "experiment/quantity.hpp"

namespace mirrorlab {
namespace {

using enum CostOrigin;

constexpr auto spark_catalogue = std::to_array<NamedSparkCost>({
    {"job", &SparkCosts::job, "13 ms", measured, "The driver, to start and to end each job"},
    {"task", &SparkCosts::task, "1.2 ms", measured, "A slot, to start and to end each task"},
    {"consumer_start", &SparkCosts::consumer_start, "10 ms", assumed, "A task that finds no cached Kafka consumer"},
    {"shuffle_record", &SparkCosts::shuffle_record, "1 us", assumed, "The stage after a shuffle, for each record"},
    {"output_record", &SparkCosts::output_record, "0 us", assumed, "Each output operation, for each record"},
    {"java_serialize", &SparkCosts::java_serialize, "10 us", assumed, "To write a record and read it back, by Java"},
    {"kryo_serialize", &SparkCosts::kryo_serialize, "1 us", assumed,
     "The same by Kryo; Spark says up to ten times less"},
    {"java_growth", &SparkCosts::java_growth, "1", assumed, "What Java's form adds to a record, in payloads"},
    {"kryo_growth", &SparkCosts::kryo_growth, "0.1", assumed, "The same for Kryo's form"},
    {"object_growth", &SparkCosts::object_growth, "2", published, "The same for objects; Spark gives 1 to 4"},
    {"g1_pause_share", &SparkCosts::g1_pause_share, "0.2", assumed, "The share of G1's work that stops the executor"},
    {"cms_pause_share", &SparkCosts::cms_pause_share, "0.1", assumed, "The same for CMS"},
});

constexpr double most_growth = 100;

}  // namespace

void NamedSparkCost::set(SparkCosts& costs, std::string_view quantity, const Location& where) const {
  if (const auto* time = std::get_if<Duration SparkCosts::*>(&member)) {
    costs.*(*time) = parse_duration(quantity, where);
    const Duration most = name == "job" || name == "task" ? 1h : 1min;  // The others are multiplied by records.
    if (costs.*(*time) > most)
      throw InputError(where, "this cost is too large", most == 1h ? "write at most 1 h" : "write at most 1 min");
    return;
  }
  const double factor = name.ends_with("share") ? parse_share(quantity, where) : parse_number(quantity, where);
  if (factor > most_growth) throw InputError(where, "this cost is too large", "write at most 100");
  costs.*std::get<double SparkCosts::*>(member) = factor;
}

std::span<const NamedSparkCost> named_spark_costs() { return spark_catalogue; }

SparkCosts default_spark_costs() {
  SparkCosts costs;
  for (const auto& cost : spark_catalogue) cost.set(costs, cost.default_value, {});
  return costs;
}

int SparkJob::slots() const {
  int slots = 0;
  for (int executor = 0; executor < std::ssize(executor_cores); ++executor) slots += slots_of(executor);
  return slots;
}

int SparkJob::parallelism() const {
  return config.parallelism.value_or(std::max(2, std::reduce(executor_cores.begin(), executor_cores.end())));
}

Serializer SparkJob::serializer(bool kryo) const {
  return kryo ? Serializer{costs.kryo_serialize / 2, costs.kryo_growth}
              : Serializer{costs.java_serialize / 2, costs.java_growth};
}

}  // namespace mirrorlab
