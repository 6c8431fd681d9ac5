#include <fmt/core.h>

#include "base/format.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_hot_key_window{
    .code = "XDR020",
    .summary = "the hot-key window is off, or long",
    .why =
        "A key ships at most once in `xdr-hotkey-time-ms`. With no window every repeat costs a read and a write, "
        "and a long one delays each repeat by up to its length.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Directive* line : setup.xdr.lines("xdr-hotkey-time-ms")) {
        const auto window = from_millis(line->number().value_or(0));
        if (window > 0s && window <= 5s) continue;
        findings.note(
            place_of(*line),
            window == 0s ? "every write of a hot key is read and shipped"
                         : fmt::format("a second write of a key waits up to {} to be shipped", format_duration(window)),
            "write xdr-hotkey-time-ms 100, the default");
      }
    }};

}  // namespace mirrorlab::check
