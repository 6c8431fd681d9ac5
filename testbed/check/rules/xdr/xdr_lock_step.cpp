#include <fmt/core.h>

#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_lock_step{
    .code = "XDR018",
    .summary = "the slowest destination sets the pace of all",
    .why =
        "Before 5.0, a node ships to all its destinations together, and a retry goes to all of them. One that is "
        "unreachable stalls the rest for 30 s, and for good if the node starts meanwhile.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf* conf : setup.xdr.running()) {
        const auto used = aerospike::datacenters_in_use(*conf);
        if (used.size() < 2) continue;
        findings.note(
            place_of(*used[1]),
            fmt::format("the {} destinations ship in lock step, so a slow one delays the others", used.size()),
            "watch dc_ship_idle_avg_pct and dc_ship_latency_avg of each, and give all of them room for the peak load");
      }
    }};

}  // namespace mirrorlab::check
