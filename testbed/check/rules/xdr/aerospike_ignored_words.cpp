#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule aerospike_ignored_words{
    .code = "XDR005",
    .summary = "Aerospike ignores the line, or part of it",
    .why =
        "The server accepts a deprecated key and does nothing with it. It also drops whatever follows a key's "
        "values, so `100 G` is 100 bytes.",
    .check = [](const Setup& setup, Findings& findings) { setup.xdr.report(aerospike::Flaw::ignored, findings); }};

}  // namespace mirrorlab::check
