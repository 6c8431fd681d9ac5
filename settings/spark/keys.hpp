#pragma once

#include <map>

#include "base/units.hpp"
#include "settings/catalogue/key.hpp"

namespace mirrorlab::settings::spark {

// The unit of a bare number, for a key that takes a time or a size. Its range is in that unit too.
struct Unit {
  Duration time{};
  Bytes size = 0;
};

// Every key of spark-defaults.conf. The members are those whose value the model or a rule reads.
class Keys : public Catalogue {
  std::map<const Key*, Unit> units_;

  static constexpr Range positive{.low = 1};
  static constexpr Range any{.low = std::numeric_limits<std::int64_t>::min()};
  static constexpr Range share{.low = 0, .high = 1};

  const Key& time(Duration bare, Key key);
  const Key& size(Bytes bare, Key key);
  const Key& flag(std::string name, std::string_view value, Version since = {});
  const Key& gain(std::string name, std::string_view value);
  void add_checked_values();
  void add_other_names();

 public:
  Keys();
  [[nodiscard]] Unit unit_of(const Key& key) const;

  const Key& concurrent_jobs = add({.name = "spark.streaming.concurrentJobs", .range = positive, .defaults = {{"1"}}});
  const Key& block_interval =
      time(1ms, {.name = "spark.streaming.blockInterval", .range = positive, .defaults = {{"200ms"}}});
  const Key& receiver_max_rate =
      add({.name = "spark.streaming.receiver.maxRate", .type = Type::int64, .range = any, .defaults = {{"0"}}});
  const Key& write_ahead_log = flag("spark.streaming.receiver.writeAheadLog.enable", "false");
  const Key& max_rate_per_partition = add(
      {.name = "spark.streaming.kafka.maxRatePerPartition", .type = Type::int64, .range = any, .defaults = {{"0"}}});
  const Key& min_rate_per_partition = add({.name = "spark.streaming.kafka.minRatePerPartition",
                                           .type = Type::int64,
                                           .range = any,
                                           .defaults = {{"1"}},
                                           .life = {.since = {2, 4}}});
  const Key& cache_consumers = flag("spark.streaming.kafka.consumer.cache.enabled", "true", {2, 2});
  const Key& cached_consumers =
      add({.name = "spark.streaming.kafka.consumer.cache.maxCapacity", .defaults = {{"64"}}, .life = {.since = {2}}});
  const Key& poll_timeout =
      add({.name = "spark.streaming.kafka.consumer.poll.ms", .type = Type::int64, .life = {.since = {2}}});

  const Key& backpressure = flag("spark.streaming.backpressure.enabled", "false", {1, 5});
  const Key& initial_rate = add({.name = "spark.streaming.backpressure.initialRate",
                                 .type = Type::int64,
                                 .range = any,
                                 .defaults = {{"0"}},
                                 .life = {.since = {2}}});
  const Key& estimator = add({.name = "spark.streaming.backpressure.rateEstimator",
                              .type = Type::choice,
                              .choices = "pid",
                              .defaults = {{"pid"}}});
  const Key& proportional = gain("spark.streaming.backpressure.pid.proportional", "1.0");
  const Key& integral = gain("spark.streaming.backpressure.pid.integral", "0.2");
  const Key& derived = gain("spark.streaming.backpressure.pid.derived", "0.0");
  const Key& min_rate = gain("spark.streaming.backpressure.pid.minRate", "100");

  const Key& unpersist = flag("spark.streaming.unpersist", "true");
  const Key& cleaner_ttl = add({.name = "spark.cleaner.ttl",
                                .range = any,
                                .defaults = {{"-1"}},
                                .life = {.until = Version{2}},
                                .instead = "spark.streaming.unpersist"});
  const Key& reference_tracking = flag("spark.cleaner.referenceTracking", "true");
  const Key& periodic_gc = time(1s, {.name = "spark.cleaner.periodicGC.interval",
                                     .range = positive,
                                     .defaults = {{"30min"}},
                                     .life = {.since = {1, 6}}});

  const Key& serializer = add(
      {.name = "spark.serializer", .type = Type::text, .defaults = {{"org.apache.spark.serializer.JavaSerializer"}}});
  const Key& kryo_buffer = size(KiB, {.name = "spark.kryoserializer.buffer",
                                      .range = {0, 2 * MiB - 1},
                                      .defaults = {{"64k"}},
                                      .role = Role::irrelevant});
  const Key& kryo_buffer_max = size(
      MiB,
      {.name = "spark.kryoserializer.buffer.max", .range = {0, 2047}, .defaults = {{"64m"}}, .role = Role::irrelevant});

  const Key& master = add({.name = "spark.master", .type = Type::text, .role = Role::irrelevant});
  const Key& executor_instances = add({.name = "spark.executor.instances"});
  const Key& executor_cores = add({.name = "spark.executor.cores", .range = positive});
  const Key& cores_max = add({.name = "spark.cores.max", .range = positive});
  const Key& task_cpus = add({.name = "spark.task.cpus", .range = positive, .defaults = {{"1"}}});
  const Key& task_failures = add({.name = "spark.task.maxFailures", .range = positive, .defaults = {{"4"}}});
  const Key& parallelism = add({.name = "spark.default.parallelism", .range = positive});
  const Key& locality_wait = time(1ms, {.name = "spark.locality.wait", .defaults = {{"3s"}}});
  const Key& network_timeout = time(1s, {.name = "spark.network.timeout", .range = positive, .defaults = {{"120s"}}});
  const Key& heartbeat_interval =
      time(1ms, {.name = "spark.executor.heartbeatInterval", .range = positive, .defaults = {{"10s"}}});
  const Key& timeout_check =
      time(1ms, {.name = "spark.network.timeoutInterval", .range = positive, .defaults = {{"60s"}}});

  const Key& executor_memory = size(MiB, {.name = "spark.executor.memory", .defaults = {{"1g"}}});
  const Key& memory_fraction = add({.name = "spark.memory.fraction",
                                    .type = Type::decimal,
                                    .range = share,
                                    .defaults = {{"0.75"}, {"0.6", {2}}},
                                    .life = {.since = {1, 6}}});
  const Key& executor_options = add({.name = "spark.executor.extraJavaOptions", .type = Type::text});
  const Key& executor_default_options =
      add({.name = "spark.executor.defaultJavaOptions", .type = Type::text, .life = {.since = {3}}});
  const Key& driver_options =
      add({.name = "spark.driver.extraJavaOptions", .type = Type::text, .role = Role::irrelevant});
  const Key& driver_default_options = add({.name = "spark.driver.defaultJavaOptions",
                                           .type = Type::text,
                                           .life = {.since = {3}},
                                           .role = Role::irrelevant});
};

const Keys& keys();

}  // namespace mirrorlab::settings::spark
