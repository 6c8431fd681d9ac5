#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule unstated_side{
    .code = "FIL006",
    .summary = "a broker is at neither end of the mirror",
    .why =
        "Limits along the way can only be compared if it is known which brokers a mirror reads and which it writes to. "
        "Name their files as `source=FILE` and `target=FILE`.",
    .check = [](const Setup& setup, Findings& findings) {
      if (setup.kafka.mirrors.empty()) return;
      for (const auto& broker : setup.kafka.brokers) {
        if (broker.side != Side::unstated) continue;
        findings.note(broker.place(), "this file is checked by itself, and not against the mirror",
                      "name it as source=" + broker.file + " or target=" + broker.file);
      }
    }};

}  // namespace mirrorlab::check
