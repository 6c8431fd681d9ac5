#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_foreign_key{.code = "SPK005",
                                    .summary = "Spark drops a key",
                                    .why = "Only keys that begin with `spark.` are taken from the file.",
                                    .check = [](const Setup& setup, Findings& findings) {
                                      setup.spark.report(settings::spark::Problem::Kind::foreign_key, Severity::warning,
                                                         findings);
                                    }};

}  // namespace mirrorlab::check
