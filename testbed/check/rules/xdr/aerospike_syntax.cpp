#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule aerospike_syntax{
    .code = "XDR001",
    .summary = "Aerospike misreads the layout of the file",
    .why =
        "Aerospike reads one key a line. A block closes only at a `}` that starts a line, a `{` may stand alone "
        "only in the old `xdr` and `datacenter` blocks, and a byte-order mark or the tail of a line of over 255 "
        "characters (1,023 from 5.0) is taken for a key.",
    .check = [](const Setup& setup, Findings& findings) { setup.xdr.report(aerospike::Flaw::syntax, findings); }};

}  // namespace mirrorlab::check
