#include <fmt/core.h>

#include "base/format.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_capped{
    .code = "XDR017",
    .summary = "a cap bounds how fast XDR catches up",
    .why =
        "A cap protects the link, but a backlog shrinks only by what the cap leaves above the load. More read "
        "threads cannot lift it.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const auto* key : {"xdr-max-ship-throughput", "xdr-max-ship-bandwidth"}) {
        for (const aerospike::Directive* line : setup.xdr.lines(key)) {
          if (line->number() == 0) continue;
          findings.note(
              place_of(*line),
              fmt::format("shipping is capped at {} {}, so lag grows for as long as writes exceed that, however "
                          "many read threads there are",
                          format_count(line->number().value_or(0)),
                          line->key->name.ends_with("throughput") ? "records a second" : "(taken as bytes a second)"),
              "keep it well above the peak load, or write 0 for no cap");
        }
      }
    }};

}  // namespace mirrorlab::check
