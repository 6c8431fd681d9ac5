#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_conflict{.code = "SPK002",
                                 .summary = "Spark refuses these values together",
                                 .why =
                                     "An executor needs cores for one task and 450 MiB of heap, and must send "
                                     "heartbeats more often than the driver gives up on it.",
                                 .check = [](const Setup& setup, Findings& findings) {
                                   setup.spark.report(settings::spark::Problem::Kind::conflict, Severity::error,
                                                      findings);
                                 }};

}  // namespace mirrorlab::check
