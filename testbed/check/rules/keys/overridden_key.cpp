#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule overridden_key{
    .code = "KEY005",
    .summary = "another line wins",
    .why =
        "The same key stands twice, or another spelling outranks this one, or MirrorMaker 2 forces the value. "
        "`A.consumer.X` beats `A->B.consumer.X`, and `log.retention.ms` beats `log.retention.hours`.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.kafka.relay(settings::Flaw::overridden, findings);
      for (const auto& broker : setup.kafka.brokers) {
        const auto one = broker["log.dir"];
        const auto many = broker["log.dirs"];
        if (!one.is_set() || !many.is_set() || one.value == many.value) continue;
        findings.warn(one, "log.dir is ignored: log.dirs (" + many.where.text() + ") overrides it",
                      "remove it; the data is where log.dirs says");
      }
    }};

}  // namespace mirrorlab::check
