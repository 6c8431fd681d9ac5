#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule lag_calculation{
    .code = "TUN002",
    .summary = "SRM measures its lag all the time",
    .why =
        "SRM asks the source for its end offsets to report `replication-records-lag`, by default without a pause. "
        "Cloudera advises a period of 15 s or more under load.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& mirror : setup.kafka.mirrors) {
        const auto period = mirror.connector["replication.records.lag.calc.period.ms"];
        if (!mirror.is_srm || !mirror.connector["replication.records.lag.calc.enabled"].is("true") ||
            !(period.number() < 15'000))
          continue;
        findings.note(period,
                      "with " + period.text() +
                          ", tasks keep asking the source for its end offsets, which costs throughput under load",
                      "set " + mirror.connector.line(period.name, 15'000));
      }
    }};

}  // namespace mirrorlab::check
