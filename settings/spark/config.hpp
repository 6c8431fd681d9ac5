#pragma once

#include <optional>

#include "base/units.hpp"
#include "base/version.hpp"
#include "settings/spark/problem.hpp"

// What a Spark Streaming application runs with.
namespace mirrorlab::settings::spark {

inline constexpr Version oldest_version{1, 3};  // The first with a direct stream.
inline constexpr Version newest_version{4, 1, Version::last_patch};

// The JDK that a release is usually run on.
constexpr int usual_jdk(Version spark) { return spark >= Version{3, 3} ? 17 : spark >= Version{3} ? 11 : 8; }

enum class Collector { serial, parallel, cms, g1, concurrent };  // The last is ZGC or Shenandoah.

struct Gains {
  double proportional = 0;
  double integral = 0;
  double derived = 0;
  double min_rate = 0;
};

// Rates are records a second, and 0 is no limit.
struct Config {
  Version version;
  int jdk = 0;

  int concurrent_jobs = 1;
  Duration block_interval{};
  Count receiver_max_rate = 0;
  bool write_ahead_log = false;
  Count max_rate_per_partition = 0;
  Count min_records_per_partition = 0;  // minRatePerPartition, which Spark applies by the batch.
  int cached_consumers = 0;
  Duration poll_timeout{};
  std::optional<Gains> backpressure;
  Count initial_rate = 0;

  bool unpersist = true;
  std::optional<Duration> cleaner_ttl;
  std::optional<Duration> periodic_gc;  // When the driver at the latest finds the RDDs that nothing refers to.
  bool kryo = false;
  Collector collector = Collector::g1;
  std::optional<Bytes> executor_memory;
  double memory_fraction = 0;

  std::optional<int> executor_instances;
  std::optional<int> executor_cores;
  std::optional<int> cores_max;
  std::optional<int> parallelism;
  int task_cpus = 1;
  int task_failures = 0;
  Duration locality_wait{};
  Duration heartbeat_interval{};
  Duration network_timeout{};
  Duration timeout_check{};

  Origins origins;  // Without the JVM options, which can hold secrets.

  // What an executor with this heap has for stored blocks.
  [[nodiscard]] Bytes storage_memory(Bytes heap) const;
};

inline constexpr Bytes default_executor_memory = GiB;

// Takes entries as read_properties gives them. It throws nothing, and adds every problem in the order of the lines.
Config resolve(const Entries& entries, Version version, int jdk, Problems& problems);

}  // namespace mirrorlab::settings::spark
