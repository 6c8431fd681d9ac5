#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_backpressure_off{
    .code = "SPK011",
    .summary = "back-pressure is tuned, but off",
    .why =
        "The initial rate and the estimator's gains count only while `spark.streaming.backpressure.enabled` is true.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        if (file.config.backpressure || file.is_unknown("streaming.backpressure.enabled")) continue;
        for (const auto& [key, entry] : file.config.origins) {
          if (!key.starts_with("spark.streaming.backpressure.") || key.ends_with(".enabled")) continue;
          findings.warn(place_of_line(entry), key + " has no effect while back-pressure is off",
                        "add spark.streaming.backpressure.enabled true, or remove the line");
        }
      }
    }};

}  // namespace mirrorlab::check
