#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_bad_value{.code = "SPK001",
                                  .summary = "Spark refuses a value",
                                  .why =
                                      "Times and sizes are a whole number and a suffix, with no fraction and no blank. "
                                      "Quotes and a comment after a value are part of it.",
                                  .check = [](const Setup& setup, Findings& findings) {
                                    setup.spark.report(settings::spark::Problem::Kind::bad_value, Severity::error,
                                                       findings);
                                  }};

}  // namespace mirrorlab::check
