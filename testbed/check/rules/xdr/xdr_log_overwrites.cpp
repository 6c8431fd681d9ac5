#include <fmt/core.h>

#include "base/format.hpp"
#include "experiment/xdr_source.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

constexpr Count sample_rate = 100'000;

}  // namespace

extern const Rule xdr_log_overwrites{
    .code = "XDR014",
    .summary = "a full digest log loses writes silently",
    .why =
        "The digest log is a ring. In an outage that outlasts it, the oldest entries are overwritten and never "
        "shipped, unless `xdr-min-digestlog-free-pct` stops clients' writes first. Replicas' writes are logged too, "
        "and an entry is taken to be 80 bytes. Under 1 GiB, this is a warning.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf* conf : setup.xdr.running()) {
        const aerospike::Directive* log = conf->top.find("xdr", "xdr-digestlog-path");
        const aerospike::Directive* reserve = conf->top.find("xdr", "xdr-min-digestlog-free-pct");
        const auto size = log != nullptr ? log->number() : std::nullopt;
        if (!size || (reserve != nullptr && reserve->number() != 0)) continue;
        const Count entries = *size / XdrAssumptions{}.digestlog_entry;
        findings.add(
            *size < GiB ? Severity::warning : Severity::note, place_of(*log),
            fmt::format("the digest log holds about {} entries, or {} of an outage at {} writes a second on this node, "
                        "and then overwrites what is unshipped",
                        format_count(entries), format_seconds(ratio(entries, sample_rate)), format_count(sample_rate)),
            "size it for your longest outage and alert on dlog_free_pct, or add xdr-min-digestlog-free-pct 10 to "
            "refuse writes rather than lose them");
      }
    }};

}  // namespace mirrorlab::check
