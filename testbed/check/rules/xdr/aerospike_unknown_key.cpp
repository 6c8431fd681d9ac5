#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule aerospike_unknown_key{
    .code = "XDR002",
    .summary = "Aerospike does not know the key",
    .why =
        "The server stops at any key that its block does not have. Keys are case-sensitive, and take no `=`. The "
        "keys of every release from 4.0 to 8.1 are known.",
    .check = [](const Setup& setup, Findings& findings) { setup.xdr.report(aerospike::Flaw::unknown_key, findings); }};

}  // namespace mirrorlab::check
