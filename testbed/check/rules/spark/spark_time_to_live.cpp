#include <fmt/core.h>

#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_time_to_live{
    .code = "SPK015",
    .summary = "a time to live can remove data that is in use",
    .why =
        "Before Spark 2.0, `spark.cleaner.ttl` removes blocks by age alone. A batch that waits for longer then fails "
        "with \"Could not compute split\".",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        const auto ttl = file.config.cleaner_ttl;
        if (!ttl) continue;
        findings.warn(
            file.place_of("cleaner.ttl"),
            fmt::format("a block is removed after {} s, even if a queued batch or a window still needs it", *ttl / 1s),
            "remove the line; spark.streaming.unpersist frees each block once it has been used");
      }
    }};

}  // namespace mirrorlab::check
