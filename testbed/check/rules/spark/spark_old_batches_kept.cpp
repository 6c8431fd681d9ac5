#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_old_batches_kept{
    .code = "SPK014",
    .summary = "old batches stay in memory",
    .why =
        "Without `spark.streaming.unpersist`, receivers' blocks are never freed, and cached RDDs only when the "
        "driver's collector finds them. A full heap lengthens every collection.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        if (file.config.unpersist) continue;
        findings.warn(file.place_of("streaming.unpersist"),
                      "finished batches are not freed, and fill the executors' storage memory",
                      "remove the line, and call remember() for data that is needed for longer");
      }
    }};

}  // namespace mirrorlab::check
