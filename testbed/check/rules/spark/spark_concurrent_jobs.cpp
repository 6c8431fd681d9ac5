#include <fmt/core.h>

#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_concurrent_jobs{
    .code = "SPK012",
    .summary = "batches can overtake each other",
    .why =
        "With more than one job at a time, a later batch can end first, so output is reordered and committed offsets "
        "can pass records that are not yet processed. It hides a slow batch only while slots are free.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        if (file.config.concurrent_jobs == 1) continue;
        findings.note(
            file.place_of("streaming.concurrentJobs"),
            fmt::format("up to {} jobs run at once, so batches can end out of order", file.config.concurrent_jobs),
            "write spark.streaming.concurrentJobs 1 if order or committed offsets matter, and add partitions and cores "
            "instead");
      }
    }};

}  // namespace mirrorlab::check
