#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_deletes_stay{
    .code = "XDR021",
    .summary = "deletes are not shipped",
    .why = "A record that a client deletes stays on every destination.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Directive* line : setup.xdr.lines("xdr-delete-shipping-enabled")) {
        if (line->flag() == false)
          findings.note(place_of(*line), "deleted records stay on the destinations, and are back after a failover",
                        "write xdr-delete-shipping-enabled true, unless they are archives");
      }
    }};

}  // namespace mirrorlab::check
