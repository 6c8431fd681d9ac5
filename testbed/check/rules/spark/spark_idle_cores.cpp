#include <fmt/core.h>

#include "testbed/check/setup/spark.hpp"

namespace mirrorlab::check {

extern const Rule spark_idle_cores{
    .code = "SPK019",
    .summary = "some cores can never get a task",
    .why = "An executor has as many slots as `spark.task.cpus` goes whole into its cores.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const SparkFile& file : setup.spark.files) {
        const int cores = file.config.executor_cores.value_or(0);
        const int each = file.config.task_cpus;
        if (cores < each || cores % each == 0) continue;
        findings.note(file.place_of("executor.cores"),
                      fmt::format("tasks of {} cores leave {} of each executor's {} idle", each, cores % each, cores),
                      fmt::format("write spark.executor.cores {}", cores - cores % each));
      }
    }};

}  // namespace mirrorlab::check
