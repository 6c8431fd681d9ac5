#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_without_replica{
    .code = "XDR015",
    .summary = "a node that is lost takes its unshipped writes with it",
    .why =
        "Survivors ship for a failed node from their own digest logs, which hold its writes only if they are its "
        "replicas.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf* conf : setup.xdr.running()) {
        for (const aerospike::Directive* space : aerospike::shipping_namespaces(*conf)) {
          const aerospike::Directive* copies = space->find("replication-factor");
          if (copies == nullptr || copies->number() != 1) continue;
          findings.warn(place_of(*copies), "with one copy, no other node can ship what a failed one had not",
                        "write replication-factor 2");
        }
      }
    }};

}  // namespace mirrorlab::check
