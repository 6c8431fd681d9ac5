#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_forwarding{
    .code = "XDR022",
    .summary = "forwarded writes can go round for ever",
    .why =
        "A cluster that forwards ships what it got by XDR as if a client had written it. In a ring of such "
        "clusters, or a pair, a write never stops.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf* conf : setup.xdr.running()) {
        std::vector lines{conf->top.find("xdr", "forward-xdr-writes")};
        for (const aerospike::Directive* space : aerospike::shipping_namespaces(*conf))
          lines.push_back(space->find("ns-forward-xdr-writes"));
        for (const aerospike::Directive* line : lines) {
          if (line == nullptr || line->flag() != true) continue;
          findings.note(place_of(*line),
                        "writes that arrive by XDR are shipped on, and loop if the destinations forward them back",
                        "forward only in the middle of a chain");
        }
      }
    }};

}  // namespace mirrorlab::check
