#include <fmt/core.h>

#include <algorithm>

#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {

extern const Rule xdr_unused_datacenter{
    .code = "XDR012",
    .summary = "no namespace ships to this datacenter",
    .why = "That is right for one that is declared now to be attached at run time, and a slip otherwise.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf* conf : setup.xdr.running()) {
        if (conf->top.find("namespace") == nullptr) continue;
        const auto used = aerospike::datacenters_in_use(*conf);
        for (const aerospike::Directive* datacenter : aerospike::destinations_in(*conf)) {
          if (!datacenter->usable || std::ranges::count(used, datacenter) > 0) continue;
          findings.note(
              place_of(*datacenter), "no namespace ships to this datacenter",
              fmt::format(
                  "add `enable-xdr true` and `xdr-remote-datacenter {:.80}` to a namespace, or remove the block",
                  datacenter->word()));
        }
      }
    }};

}  // namespace mirrorlab::check
