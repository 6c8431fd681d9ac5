#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule aerospike_repeated_key{
    .code = "XDR006",
    .summary = "a later line overrides this one",
    .why = "A key that takes one value keeps the last.",
    .check = [](const Setup& setup, Findings& findings) { setup.xdr.report(aerospike::Flaw::overridden, findings); }};

}  // namespace mirrorlab::check
