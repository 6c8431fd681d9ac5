#include <fmt/core.h>

#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_entries_lost{
    .code = "XDR102",
    .summary = "XDR has lost track of writes",
    .why =
        "Entries that were overwritten in the digest log, or dropped before it, are never shipped. The counter is "
        "the only trace: `dlog_free_pct` and `xdr_timelag` recover.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Statistics& statistics : setup.xdr.statistics) {
        const auto report = [&](const std::string& name, std::string_view fate, std::string_view remedy) {
          if (statistics.latest(name).value_or(0) <= 0) return;
          const settings::Entry& entry = *statistics.find(name);
          findings.error(
              {entry.where, name},
              fmt::format("{} entries were {} since the node started, so the destinations may lack those writes",
                          entry.value, fate),
              fmt::format("touch or restore the records of that time, and {}", remedy));
        };
        report("dlog_overwritten_error", "overwritten in the digest log",
               "enlarge the log or set xdr-min-digestlog-free-pct");
        report("xdr_queue_overflow_error", "dropped on their way to the digest log", "put the log on a faster disk");
      }
    }};

}  // namespace mirrorlab::check
