#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_misread_line{
    .code = "SPK008",
    .summary = "a line of a Spark file is not read as it looks",
    .why =
        "The file is a Java properties file: the last of two lines with one key wins, a single backslash is dropped, "
        "and a byte-order mark becomes part of the first key.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        for (const auto& misreading : file.misreadings)
          findings.warn({misreading.where}, misreading.cause, misreading.fix);
      }
    }};

}  // namespace mirrorlab::check
