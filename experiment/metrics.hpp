#pragma once

#include <span>
#include <string>
#include <string_view>

#include "experiment/result.hpp"

namespace mirrorlab {

// The last two are Aerospike's own units, which its metrics keep.
enum class MetricUnit {
  count,
  seconds,
  bytes,
  bytes_per_second,
  records_per_second,
  share,
  flag,
  word,
  percent,
  milliseconds
};
// `spark` and `xdr` are what those kinds report beside every pipeline's metrics.
enum class MetricOwner { pipeline, cluster, topic_row, spark, xdr };

struct Metric {
  std::string_view name;
  MetricUnit unit;
  std::string_view meaning;
};

std::span<const Metric> metrics_of(MetricOwner owner);
const Metric* find_metric(MetricOwner owner, std::string_view name);

std::string format_in(MetricUnit unit, double number);

// A value with its unit, for people. `path` is as in `expect`: "dr.rpo_max", "dr.topics[orders].lost".
std::string format_metric(std::string_view path, const Value& value);

}  // namespace mirrorlab
