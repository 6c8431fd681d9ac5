#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_unknown_key{
    .code = "SPK006",
    .summary = "Spark has no such key",
    .why =
        "Spark accepts any key that begins with `spark.`, so a slip passes in silence. A key of your own, such as "
        "`spark.myapp.topic`, is left alone. One in a group of Spark's that is near no real key gets a note, since a "
        "vendor's build may read it.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.spark.report(settings::spark::Problem::Kind::unknown_key, Severity::warning, findings);
      setup.spark.report(settings::spark::Problem::Kind::unlisted_key, Severity::note, findings);
    }};

}  // namespace mirrorlab::check
