#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_no_rate_limit{
    .code = "SPK010",
    .summary = "nothing limits a batch",
    .why =
        "A batch takes all that has arrived, and later ones are submitted on time and queue behind it. After an "
        "outage, that is one batch of the whole backlog.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        const auto& config = file.config;
        const bool limited = config.backpressure || config.max_rate_per_partition > 0 || config.receiver_max_rate > 0;
        const bool unknown = file.is_unknown("streaming.backpressure.enabled") ||
                             file.is_unknown("streaming.kafka.maxRatePerPartition") ||
                             file.is_unknown("streaming.receiver.maxRate");
        if (file.first_of("streaming.") == nullptr || limited || unknown) continue;
        findings.note(
            file.place_of("streaming.backpressure.enabled"),
            "there is neither back-pressure nor a cap, so after an outage one batch takes the whole backlog",
            "set spark.streaming.kafka.maxRatePerPartition, or spark.streaming.receiver.maxRate for receivers");
      }
    }};

}  // namespace mirrorlab::check
