#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_no_slot_for_tasks{
    .code = "SPK018",
    .summary = "a receiver would take the only slot",
    .why =
        "A receiver holds a slot for the application's life. With no other, batches queue and none is ever processed.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        const auto& config = file.config;
        if (file.first_of("streaming.receiver.") == nullptr && file.first_of("streaming.blockInterval") == nullptr)
          continue;
        const auto master = config.origins.find("spark.master");
        const bool one_thread =
            master != config.origins.end() && (master->second.value == "local" || master->second.value == "local[1]");
        const int stated = config.executor_instances.value_or(0) * config.executor_cores.value_or(0);
        const int cores = config.cores_max.value_or(stated);
        if (!one_thread && cores / config.task_cpus != 1) continue;
        findings.warn(file.place_of(one_thread         ? "master"
                                    : config.cores_max ? "cores.max"
                                                       : "executor.cores"),
                      "the application has one slot, so with a receiver no batch is ever processed",
                      "give it more cores than it has receivers");
      }
    }};

}  // namespace mirrorlab::check
