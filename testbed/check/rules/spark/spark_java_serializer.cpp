#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_java_serializer{
    .code = "SPK016",
    .summary = "records are serialized by Java",
    .why =
        "Kryo is faster and smaller for receivers' blocks, shuffles and serialized caches. It saves only that share of "
        "a batch, and nothing on shuffles of strings and primitives, which use it anyway from Spark 2.0.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        if (file.first_of("streaming.") == nullptr && file.first_of("kryo") == nullptr) continue;
        if (file.config.kryo || file.is_unknown("serializer")) continue;
        findings.note(
            file.place_of("serializer"),
            file.first_of("kryo") != nullptr
                ? "Kryo is tuned, but objects are still serialized by Java"
                : "objects are serialized by Java, which is slow if the job receives, shuffles or caches them",
            "add spark.serializer org.apache.spark.serializer.KryoSerializer, unless the code sets it");
      }
    }};

}  // namespace mirrorlab::check
