#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_retired_option{
    .code = "SPK004",
    .summary = "a JVM option does not work on this JDK",
    .why =
        "Guides still advise `-XX:+UseConcMarkSweepGC`, which is deprecated from JDK 9 and gone from 14. From 15 the "
        "JVM does not start with it, unless it is told to skip unknown options, as Spark does from 3.3. The old GC "
        "logging options went with JDK 9. `--spark` and `--jdk` say which you run.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.spark.report(settings::spark::Problem::Kind::fatal_option, Severity::error, findings);
      setup.spark.report(settings::spark::Problem::Kind::ignored_option, Severity::warning, findings);
      setup.spark.report(settings::spark::Problem::Kind::deprecated_option, Severity::note, findings);
    }};

}  // namespace mirrorlab::check
