#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_rewritten{
    .code = "XDR013",
    .summary = "this is XDR 5.0 or later",
    .why =
        "XDR was rewritten in 5.0. The keys and values of such a file are checked, but the advice on read threads "
        "and the digest log does not apply, and it cannot be simulated.",
    .check = [](const Setup& setup, Findings& findings) {
      constexpr std::string_view message =
          "XDR 5.0 or later: no digest log or read threads, so the advice on those does not apply";
      for (const aerospike::Conf& conf : setup.xdr.confs) {
        if (!conf.has_new_xdr || conf.version < aerospike::new_xdr) continue;
        const auto blocks = aerospike::destinations_in(conf);
        findings.note(blocks.empty() ? Place{conf.top.where} : place_of(*blocks.front()), message,
                      "tune max-throughput, transaction-queue-limit and service-threads instead");
      }
      for (const aerospike::Statistics& statistics : setup.xdr.statistics) {
        if (statistics.are_of_new_xdr())
          findings.note({statistics.find("in_queue")->where, "in_queue"}, message,
                        "watch lag, in_queue, recoveries and the retry counters instead");
      }
    }};

}  // namespace mirrorlab::check
