#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_receiver_without_log{
    .code = "SPK017",
    .summary = "received records can be lost",
    .why =
        "A receiver's blocks live in executors' memory, so they are lost when the driver fails. Each receiver also "
        "holds a core for good, so one for each partition, as older guides advise, can leave none for tasks. A direct "
        "stream has neither fault.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        const bool receives =
            file.first_of("streaming.receiver.") != nullptr || file.first_of("streaming.blockInterval") != nullptr;
        if (!receives || file.config.write_ahead_log || file.is_unknown("streaming.receiver.writeAheadLog.enable"))
          continue;
        findings.note(file.place_of("streaming.receiver.writeAheadLog.enable"),
                      "the file tunes receivers, and what they have taken in is lost if the application fails",
                      "read Kafka by direct stream, or add spark.streaming.receiver.writeAheadLog.enable true");
      }
    }};

}  // namespace mirrorlab::check
