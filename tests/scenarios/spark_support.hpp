#pragma once

#include <string>

#include "tests/support/runs.hpp"

// One Spark job, for tests to vary as a user would with --set.
namespace mirrorlab::runs {

// Each second brings 1,000 records a partition, and a slot for each partition takes 0.8 s over them.
constexpr const char* spark_job = R"(version: 1
duration: 30 s
tick: 10 ms
costs: {preset: none}
clusters:
  kafka:
    site: east
    brokers: 1
    topics:
      clicks: {partitions: 4, replication_factor: 1}
loads:
  traffic: {into: kafka/clicks, rate: 4000 records/s, record_size: 100 B}
pipelines:
  job:
    kind: spark
    from: kafka/clicks
    site: east
    spark: "3.5"
    batch_interval: 1 s
    host: {cores: 4}
    costs: {record: 0.8 ms}
)";

inline Result spark(const Overrides& overrides = {}) { return run_text(spark_job, overrides); }

inline bool flag(const Result& result, const std::string& name) { return std::get<bool>(metric(result, name)); }
inline std::string set(const std::string& key, const std::string& value) {
  return "job.config.spark." + key + "=" + value;
}

}  // namespace mirrorlab::runs
