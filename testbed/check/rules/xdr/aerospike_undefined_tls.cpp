#include <fmt/core.h>

#include <algorithm>

#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

// The server fills in <hostname> and <cluster-name>.
bool is_literal(const aerospike::Directive* line) { return line->usable && !line->word().starts_with('<'); }

}  // namespace

extern const Rule aerospike_undefined_tls{
    .code = "XDR008",
    .summary = "no tls block has that name",
    .why =
        "A TLS port, and a destination that is reached over TLS, take their certificates from the `tls` block that "
        "`tls-name` names. The server stops if a port's is missing.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf& conf : setup.xdr.confs) {
        if (!is_whole(conf)) continue;
        const aerospike::Directive& network = *conf.top.find("network");
        const auto blocks = network.all("tls");
        if (!std::ranges::all_of(blocks, is_literal)) continue;
        auto users = aerospike::destinations_in(conf);
        for (const aerospike::Directive& port : network.inside) {
          if (port.find("tls-port") != nullptr) users.push_back(&port);
        }
        for (const aerospike::Directive* user : users) {
          const aerospike::Directive* name = user->find("tls-name");
          if (name == nullptr || !is_literal(name) ||
              std::ranges::count(blocks, name->word(), &aerospike::Directive::word) > 0)
            continue;
          findings.error(place_of(*name),
                         fmt::format("`network` has no block `tls {:.80}`, so {}", name->word(),
                                     user->find("tls-port") != nullptr ? "Aerospike does not start"
                                                                       : "XDR cannot connect to this destination"),
                         blocks.empty()
                             ? "add that block"
                             : fmt::format("write tls-name {:.80}, or add that block", blocks.front()->word()));
        }
      }
    }};

}  // namespace mirrorlab::check
