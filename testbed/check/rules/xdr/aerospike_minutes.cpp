#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule aerospike_minutes{
    .code = "XDR007",
    .summary = "the m of a time is not minutes",
    .why =
        "Only keys that are measured in seconds take `m` for minutes. On a key in milliseconds it multiplies by "
        "1,048,576.",
    .check = [](const Setup& setup, Findings& findings) { setup.xdr.report(aerospike::Flaw::misread_unit, findings); }};

}  // namespace mirrorlab::check
