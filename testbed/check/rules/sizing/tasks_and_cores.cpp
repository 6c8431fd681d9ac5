#include <fmt/core.h>

#include <cmath>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule tasks_and_cores{
    .code = "CAP005",
    .summary = "there are far more tasks than cores",
    .why =
        "Each task has a thread of its own and a network thread for each of its two producers. A few tasks a core hide "
        "the waits of a long link; many more only share the same CPU, and take a buffer each. The cores come from "
        "Strimzi's limits, `--cores` or the scenario.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        const double crowding = mirror.tasks_a_worker() / std::ceil(mirror.cores.value);
        if (!(crowding > 2)) continue;
        const auto tasks = mirror.connector["tasks.max"];
        const double workers = mirror.workers.value > 1 ? mirror.workers.value : 1;
        findings.add(crowding > 4 ? Severity::warning : Severity::note, tasks,
                     fmt::format("{} puts {:.0f} tasks on a worker that has CPU for {:g}", tasks.text(),
                                 mirror.tasks_a_worker(), mirror.cores.value),
                     "add cores or workers, or set " +
                         mirror.connector.line(tasks.name, 2 * std::ceil(mirror.cores.value) * workers));
      }
    }};

}  // namespace mirrorlab::check
