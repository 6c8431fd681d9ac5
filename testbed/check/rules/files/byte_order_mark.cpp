#include "testbed/check/setup/kafka.hpp"

namespace mirrorlab::check {

extern const Rule byte_order_mark{
    .code = "FIL003",
    .summary = "a byte-order mark hides the first key",
    .why =
        "Java reads a properties file as ISO-8859-1, so the three bytes that some editors put at its start become part "
        "of the first key. Before a comment they do no harm.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto& fault : setup.kafka.faults) {
        if (fault.flaw != settings::Flaw::byte_order_mark) continue;
        const bool is_needed =
            fault.key == "clusters" || fault.key == "process.roles" || fault.key.ends_with("bootstrap.servers");
        findings.add(is_needed ? Severity::error : Severity::warning, fault,
                     fault.message + (is_needed ? ", and nothing starts without it" : ""), fault.fix);
      }
    }};

}  // namespace mirrorlab::check
