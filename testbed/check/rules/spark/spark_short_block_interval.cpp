#include <fmt/core.h>

#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_short_block_interval{
    .code = "SPK013",
    .summary = "blocks are so small that starting their tasks dominates",
    .why = "Each of a receiver's blocks is a task. Spark's guide puts the floor at 50 ms.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        if (file.config.block_interval >= 50ms) continue;
        findings.warn(file.place_of("streaming.blockInterval"),
                      fmt::format("each receiver makes up to {} tasks a second; a number with no unit is milliseconds",
                                  1s / file.config.block_interval),
                      "write spark.streaming.blockInterval 50ms or more, and repartition if you need more tasks");
      }
    }};

}  // namespace mirrorlab::check
