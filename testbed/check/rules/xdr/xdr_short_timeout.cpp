#include <fmt/core.h>

#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_short_timeout{
    .code = "XDR016",
    .summary = "the write timeout makes XDR throttle",
    .why =
        "XDR throttles every destination once ship latency passes a quarter of `xdr-write-timeout`, and logs again "
        "each write that times out. The key is in milliseconds.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Directive* line : setup.xdr.lines("xdr-write-timeout")) {
        const auto millis = line->number().value_or(0);
        if (millis == 0 || millis >= 2000) continue;
        findings.add(
            millis < 400 ? Severity::warning : Severity::note, place_of(*line),
            fmt::format("XDR throttles once a write takes over {:g} ms, which is little for a link between sites",
                        static_cast<double>(millis) / 4),
            "write xdr-write-timeout 10000, the default");
      }
    }};

}  // namespace mirrorlab::check
