#include <fmt/core.h>

#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {
namespace {

double estimate(const KafkaSetup& kafka, const Mirror& mirror) {
  const auto topics = mirror.connector["topics"];
  const auto brokers = kafka.brokers_of(mirror.consumer, Side::source);
  if (brokers.empty() || topics.list().empty() || topics.value.find_first_of("*+?|[(") != std::string::npos)
    return unknown;
  return static_cast<double>(topics.list().size()) * (*brokers.front())["num.partitions"].number();
}

}  // namespace

extern const Rule tasks_and_partitions{
    .code = "CAP004",
    .summary = "the tasks do not fit the partitions or workers",
    .why =
        "A partition belongs to one task and a task to one worker, so tasks beyond the partitions never start, and "
        "workers beyond the tasks stand idle. The partitions come from `--partitions` or the scenario, or are "
        "estimated from the source's `num.partitions` where `topics` lists plain names.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        const auto tasks = mirror.connector["tasks.max"];
        const double partitions =
            is_known(mirror.partitions.value) ? mirror.partitions.value : estimate(setup.kafka, mirror);
        if (tasks.number() > partitions && is_known(mirror.partitions.value)) {
          findings.warn(tasks,
                        fmt::format("{} starts only {:.0f} tasks, one for each partition", tasks.text(), partitions),
                        "set " + mirror.connector.line(tasks.name, partitions) + ", or add partitions");
        } else if (tasks.number() > partitions) {
          findings.note(
              tasks,
              fmt::format("{} starts only {:.0f} tasks if the topics have the source's default number of partitions",
                          tasks.text(), partitions),
              "state their real number with --partitions");
        } else if (tasks.number() < mirror.workers.value) {
          findings.add(tasks.number() == 1 ? Severity::warning : Severity::note, tasks,
                       fmt::format("with {}, only {:.0f} of the {:.0f} workers can copy", tasks.text(), tasks.number(),
                                   mirror.workers.value),
                       "set " + mirror.connector.line(tasks.name, mirror.workers.value) + " or more");
        }
      }
    }};

}  // namespace mirrorlab::check
