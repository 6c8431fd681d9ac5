#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule aerospike_bad_value{
    .code = "XDR004",
    .summary = "Aerospike refuses the value",
    .why =
        "A number is whole, and may end in one of K, M, G, T or P: `100GB`, `1.5G` and `100ms` stop the server. So "
        "do a value out of range, a datacenter that a namespace names twice, and over 32 datacenters. XDR also "
        "needs a digest log and a read thread.",
    .check = [](const Setup& setup, Findings& findings) { setup.xdr.report(aerospike::Flaw::bad_value, findings); }};

}  // namespace mirrorlab::check
