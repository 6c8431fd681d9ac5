#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_forbidden_option{
    .code = "SPK003",
    .summary = "a JVM option that Spark keeps for itself",
    .why =
        "Spark sets the heap's size from `spark.executor.memory` and `spark.driver.memory`, and does not start if "
        "`-Xmx` is among the JVM options, or `-Dspark` among an executor's.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.spark.report(settings::spark::Problem::Kind::forbidden_option, Severity::error, findings);
    }};

}  // namespace mirrorlab::check
