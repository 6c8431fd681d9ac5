#include "settings/spark/config.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/spark/jvm.hpp"
#include "settings/spark/quantities.hpp"
#include "settings/spark/values.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::spark {
namespace {

using Kind = Problem::Kind;

constexpr Version unified_memory{1, 6};
constexpr Bytes reserved_memory = 300 * MiB;
constexpr double static_storage_share = 0.6 * 0.9;  // storage.memoryFraction, less its safety margin.
constexpr std::string_view java_serializer = "org.apache.spark.serializer.JavaSerializer";
constexpr std::string_view kryo_serializer = "org.apache.spark.serializer.KryoSerializer";

std::optional<int> count_if_set(const Values& values, const Key& key) {
  return values.origin(key) != nullptr ? std::optional(static_cast<int>(values.number(key))) : std::nullopt;
}

bool reads_kryo(const Values& values, Problems& problems) {
  const Entry* entry = values.origin(keys().serializer);
  if (entry == nullptr || entry->value == java_serializer) return false;
  if (entry->value == kryo_serializer) return true;
  const bool kryo = lowercase(entry->value).find("kryo") != std::string::npos;
  if (entry->value.starts_with("org.apache.spark.") || entry->value.find('.') == std::string::npos) {
    problems.push_back({Kind::bad_value, *entry,
                        fmt::format("Spark stops with a ClassNotFoundException at {}", shown_entry(*entry)),
                        fmt::format("write spark.serializer {}", kryo ? kryo_serializer : java_serializer)});
  } else {
    problems.push_back(
        {Kind::unmodelled, *entry,
         fmt::format("this serializer is not modelled, so it costs what {} does", kryo ? "Kryo" : "Java's"),
         "set the pipeline's serialization costs to its own"});
  }
  return kryo;
}

void read_input(const Values& values, Config& config) {
  const Keys& key = keys();
  const auto rate = [&](const Key& limit) { return std::max<Count>(values.number(limit), 0); };
  config.concurrent_jobs = static_cast<int>(values.number(key.concurrent_jobs));
  config.block_interval = values.time(key.block_interval);
  config.receiver_max_rate = rate(key.receiver_max_rate);
  config.write_ahead_log = values.flag(key.write_ahead_log);
  config.max_rate_per_partition = rate(key.max_rate_per_partition);
  config.min_records_per_partition = rate(key.min_rate_per_partition);
  config.cached_consumers =
      values.flag(key.cache_consumers) ? static_cast<int>(values.number(key.cached_consumers)) : 0;
  config.poll_timeout = values.origin(key.poll_timeout) != nullptr ? from_millis(values.number(key.poll_timeout))
                                                                   : values.time(key.network_timeout);
  if (!values.flag(key.backpressure)) return;
  config.backpressure = {values.decimal(key.proportional), values.decimal(key.integral), values.decimal(key.derived),
                         values.decimal(key.min_rate)};
  config.initial_rate = rate(key.initial_rate);
}

void read_memory(const Values& values, Config& config) {
  const Keys& key = keys();
  config.unpersist = values.flag(key.unpersist);
  if (const auto ttl = values.number(key.cleaner_ttl); ttl > 0) config.cleaner_ttl = from_millis(ttl * 1000);
  if (values.flag(key.reference_tracking)) config.periodic_gc = values.time(key.periodic_gc);
  if (values.origin(key.executor_memory) != nullptr) config.executor_memory = values.size(key.executor_memory);
  config.memory_fraction = values.decimal(key.memory_fraction);
}

// A file that names no master may be for one that does.
bool heeds_cores_max(const Values& values) {
  const auto master = values.text(keys().master);
  return !master.starts_with("yarn") && !master.starts_with("k8s:") && !master.starts_with("local");
}

void read_scheduling(const Values& values, Config& config) {
  const Keys& key = keys();
  config.executor_instances = count_if_set(values, key.executor_instances);
  config.executor_cores = count_if_set(values, key.executor_cores);
  if (heeds_cores_max(values)) config.cores_max = count_if_set(values, key.cores_max);
  config.parallelism = count_if_set(values, key.parallelism);
  config.task_cpus = static_cast<int>(values.number(key.task_cpus));
  config.task_failures = static_cast<int>(values.number(key.task_failures));
  config.locality_wait = values.time(key.locality_wait);
  config.heartbeat_interval = values.time(key.heartbeat_interval);
  config.network_timeout = values.time(key.network_timeout);
  config.timeout_check = values.time(key.timeout_check);
}

void check_conflicts(const Values& values, const Config& config, Problems& problems) {
  const Keys& key = keys();
  // Cites the first key if it is set. A value that could not be read is not known to conflict.
  const auto conflict = [&](const Key& first, const Key& second, std::string cause, std::string fix) {
    const auto is_unread = [&](const Key& one) { return values.is_written(one) && values.origin(one) == nullptr; };
    const Entry* entry = values.origin(values.origin(first) != nullptr ? first : second);
    if (entry == nullptr || is_unread(first) || is_unread(second)) return;
    problems.push_back({Kind::conflict, *entry, std::move(cause), std::move(fix)});
  };
  for (const Key* cores : {&key.executor_cores, &key.cores_max}) {
    const auto count = cores == &key.cores_max ? config.cores_max : config.executor_cores;
    if (count.value_or(config.task_cpus) >= config.task_cpus) continue;
    conflict(key.task_cpus, *cores,
             fmt::format("a task needs {} cores, but {} is {}", config.task_cpus, cores->name, values.text(*cores)),
             fmt::format("set {} to at least {}", cores->name, config.task_cpus));
  }
  if (config.cores_max && config.executor_cores > config.cores_max) {
    conflict(key.cores_max, key.executor_cores,
             fmt::format("spark.cores.max is {}, too few for one executor of {} cores", *config.cores_max,
                         config.executor_cores.value_or(0)),
             "raise spark.cores.max, or lower spark.executor.cores");
  }
  constexpr Bytes least_heap = reserved_memory * 3 / 2;
  if (config.version >= unified_memory && config.executor_memory.value_or(least_heap) < least_heap) {
    conflict(key.executor_memory, key.executor_memory,
             fmt::format("an executor needs at least {} of memory, and gets {}", spell_size(least_heap),
                         spell_size(config.executor_memory.value_or(0))),
             "write a larger size with its unit, as in spark.executor.memory 4g");
  }
  if (config.heartbeat_interval >= config.network_timeout) {
    conflict(key.heartbeat_interval, key.network_timeout,
             fmt::format("spark.executor.heartbeatInterval ({}) must be below spark.network.timeout ({})",
                         spell_time(config.heartbeat_interval), spell_time(config.network_timeout)),
             "lower the first, or raise the second");
  }
}

}  // namespace

Bytes Config::storage_memory(Bytes heap) const {
  if (version < unified_memory) return static_cast<Bytes>(static_cast<double>(heap) * static_storage_share);
  return static_cast<Bytes>(static_cast<double>(std::max<Bytes>(heap - reserved_memory, 0)) * memory_fraction);
}

Config resolve(const Entries& entries, Version version, int jdk, Problems& problems) {
  const auto first_problem = std::ssize(problems);
  const Values values(entries, version, problems);
  Config config{.version = version, .jdk = jdk, .origins = values.origins()};
  std::erase_if(config.origins, [](const auto& origin) { return origin.first.ends_with("JavaOptions"); });
  read_input(values, config);
  read_memory(values, config);
  read_scheduling(values, config);
  config.kryo = reads_kryo(values, problems);
  config.collector = read_jvm_options(values, jdk, problems);
  check_conflicts(values, config, problems);

  std::map<std::string_view, std::size_t> places;
  for (std::size_t place = 0; place < entries.size(); ++place) places[entries[place].key] = place;
  std::ranges::stable_sort(problems.begin() + first_problem, problems.end(), {},
                           [&](const Problem& problem) { return places[problem.entry.key]; });
  return config;
}

}  // namespace mirrorlab::settings::spark
