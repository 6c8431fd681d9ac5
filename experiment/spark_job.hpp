#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "experiment/costs.hpp"
#include "settings/spark/config.hpp"

namespace mirrorlab {

// What Spark's work costs beside a pipeline's Costs. All zero as constructed; spark_job.cpp has defaults and origins.
struct SparkCosts {
  Duration job{};
  Duration task{};
  Duration consumer_start{};
  Duration shuffle_record{};
  Duration output_record{};
  Duration java_serialize{};
  Duration kryo_serialize{};
  // What each form adds to a record's size, as a multiple of its payload.
  double java_growth = 0;
  double kryo_growth = 0;
  double object_growth = 0;
  // The share of a collection's work that stops the executor.
  double g1_pause_share = 0;
  double cms_pause_share = 0;
};

struct NamedSparkCost {
  std::string_view name;
  std::variant<Duration SparkCosts::*, double SparkCosts::*> member;
  std::string_view default_value;
  CostOrigin origin;
  std::string_view meaning;

  void set(SparkCosts& costs, std::string_view quantity, const Location& where) const;
};

std::span<const NamedSparkCost> named_spark_costs();
SparkCosts default_spark_costs();

// What it takes to turn a record into bytes, and the same again to turn it back.
struct Serializer {
  Duration each_way{};
  double growth = 0;
};

// A Spark Streaming application: what its config says, and what only its code knows.
struct SparkJob {
  enum class Cache { none, objects, serialized };

  settings::spark::Config config;
  settings::ConsumerConfig consumer;
  Duration offsets_timeout{};  // The driver's consumer's default.api.timeout.ms.
  SparkCosts costs;

  Duration batch_interval{};
  int receivers = 0;     // None: a direct stream.
  int outputs = 1;       // Output operations, each a job of every batch.
  double shuffle = 0;    // The share of records that cross a shuffle. At 0 a job has one stage.
  bool strings = false;  // Records are strings or primitives.
  Cache cache = Cache::none;
  Duration remember{};
  std::optional<Duration> restart_after;

  std::vector<int> executor_cores;  // By worker.
  Bytes heap = 0;

  [[nodiscard]] bool shuffles() const { return shuffle > 0; }
  [[nodiscard]] int slots_of(int executor) const { return executor_cores[executor] / config.task_cpus; }
  [[nodiscard]] int slots() const;  // Before receivers take theirs.
  [[nodiscard]] int parallelism() const;
  // Spark takes Kryo for shuffles and caches of strings, but never for a receiver's blocks.
  [[nodiscard]] bool picks_kryo() const { return config.kryo || (strings && config.version >= Version{2}); }
  [[nodiscard]] Serializer serializer(bool kryo) const;
};

}  // namespace mirrorlab
