#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule aerospike_other_release{
    .code = "XDR003",
    .summary = "the key belongs to another release of Aerospike",
    .why =
        "The server stops at a key that has been removed or has not yet come. Without `--aerospike`, a file with "
        "the old XDR's keys is checked for 4.9, and any other for the release that it fits best. A file that mixes "
        "the XDR of before and after 5.0 starts on neither.",
    .check = [](const Setup& setup, Findings& findings) {
      setup.xdr.report(aerospike::Flaw::other_release, findings);
    }};

}  // namespace mirrorlab::check
