#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_sql_parallelism{
    .code = "SPK020",
    .summary = "a DStream's shuffle ignores SQL's partitions",
    .why =
        "`spark.sql.shuffle.partitions` is for DataFrames and Structured Streaming. `reduceByKey` and `join` on a "
        "DStream follow `spark.default.parallelism`.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        if (file.first_of("streaming.") == nullptr || file.first_of("sql.shuffle.partitions") == nullptr ||
            file.first_of("default.parallelism") != nullptr)
          continue;
        findings.note(file.place_of("sql.shuffle.partitions"),
                      "this sizes only DataFrames' shuffles; a DStream's has one task for each core",
                      "set spark.default.parallelism if a DStream's shuffle is meant");
      }
    }};

}  // namespace mirrorlab::check
