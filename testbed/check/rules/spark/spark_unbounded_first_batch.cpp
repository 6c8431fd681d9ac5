#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_unbounded_first_batch{
    .code = "SPK009",
    .summary = "back-pressure does not limit the first batches",
    .why =
        "Back-pressure has no estimate until two batches with records have ended. Until then only an initial rate or a "
        "cap keeps a restarted job from taking its whole backlog as one batch. A direct stream heeds the initial rate "
        "from Spark 2.4.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        const auto& config = file.config;
        const bool initial_rate_works = config.version >= Version{2, 4};
        const bool limited = config.max_rate_per_partition > 0 || config.receiver_max_rate > 0 ||
                             (config.initial_rate > 0 && initial_rate_works);
        const bool unknown = file.is_unknown("streaming.kafka.maxRatePerPartition") ||
                             file.is_unknown("streaming.receiver.maxRate") ||
                             file.is_unknown("streaming.backpressure.initialRate");
        if (!config.backpressure || limited || unknown) continue;
        findings.warn(
            file.place_of("streaming.backpressure.enabled"),
            config.initial_rate > 0 ? "before Spark 2.4 a direct stream ignores the initial rate, so its first batch "
                                      "takes the whole backlog"
                                    : "with no cap or initial rate, the first batch takes the whole backlog",
            initial_rate_works
                ? "set spark.streaming.backpressure.initialRate to the records a second that the job can process"
                : "set spark.streaming.kafka.maxRatePerPartition to what one task can process a second");
      }
    }};

}  // namespace mirrorlab::check
