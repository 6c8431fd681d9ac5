#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_absent_key{.code = "SPK007",
                                   .summary = "this release of Spark lacks a key",
                                   .why =
                                       "The line has no effect. `spark.cleaner.ttl`, which tuning guides still advise, "
                                       "went in 2.0 because it removed data that was still in use.",
                                   .check = [](const Setup& setup, Findings& findings) {
                                     setup.spark.report(settings::spark::Problem::Kind::absent_key, Severity::warning,
                                                        findings);
                                   }};

}  // namespace mirrorlab::check
