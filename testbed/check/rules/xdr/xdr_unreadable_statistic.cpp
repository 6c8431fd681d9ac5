#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_unreadable_statistic{.code = "XDR104",
                                           .summary = "a statistic is not a number",
                                           .why = "The other rules go on without it, so their verdict may be wrong.",
                                           .check = [](const Setup& setup, Findings& findings) {
                                             for (const aerospike::Statistics& statistics : setup.xdr.statistics) {
                                               for (const auto& [where, cause, fix] : statistics.unreadable)
                                                 findings.warn({where}, cause, fix);
                                             }
                                           }};

}  // namespace mirrorlab::check
