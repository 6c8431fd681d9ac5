#include <fmt/core.h>

#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_least_rate_by_batch{
    .code = "SPK021",
    .summary = "the least rate counts by the batch",
    .why =
        "Spark's manual calls `spark.streaming.kafka.minRatePerPartition` records a second, but its code takes it as "
        "records a batch.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        const Count least = file.config.min_records_per_partition;
        if (least <= 1) continue;
        findings.note(file.place_of("streaming.kafka.minRatePerPartition"),
                      fmt::format("this is a floor of {} records for each partition and batch, not each second", least),
                      "multiply the rate that you want by the batch interval in seconds");
      }
    }};

}  // namespace mirrorlab::check
