#include <fmt/core.h>

#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_log_filling{
    .code = "XDR103",
    .summary = "the digest log is filling",
    .why =
        "A healthy log is reclaimed every minute, and Aerospike's own health check flags one that is under 95% "
        "free. One lagging node or destination holds space on every node.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Statistics& statistics : setup.xdr.statistics) {
        const auto free = statistics.latest("dlog_free_pct");
        if (!free || *free >= 95) continue;
        findings.warn(
            {statistics.find("dlog_free_pct")->where, "dlog_free_pct"},
            fmt::format("the digest log is {:g}% free, and once it is full it overwrites what is unshipped", *free),
            "find the node or destination that holds xdr_global_lastshiptime back");
      }
    }};

}  // namespace mirrorlab::check
