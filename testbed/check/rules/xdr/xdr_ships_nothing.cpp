#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

void check_namespace(const aerospike::Directive& space, Findings& findings) {
  const aerospike::Directive* flag = space.find("enable-xdr");
  const aerospike::Directive* remote = space.find("xdr-remote-datacenter");
  if (flag == nullptr && remote != nullptr) {
    findings.warn(place_of(*remote), "the namespace has a destination but not enable-xdr, so it ships nothing",
                  "add `enable-xdr true` to the namespace");
  }
  if (flag != nullptr && flag->flag() == true && remote == nullptr) {
    findings.warn(place_of(*flag), "the namespace names no destination, so it ships nothing",
                  "add xdr-remote-datacenter NAME");
  }
}

}  // namespace

extern const Rule xdr_ships_nothing{
    .code = "XDR011",
    .summary = "writes that seem to be replicated are not",
    .why =
        "Before 5.0, a write ships only if `enable-xdr` is true both in `xdr` and in its namespace, the namespace "
        "names a datacenter, that has a seed node, and shipping is not suspended.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf& conf : setup.xdr.confs) {
        if (conf.version >= aerospike::new_xdr) continue;
        const aerospike::Directive* xdr = conf.top.find("xdr");
        const aerospike::Directive* main = conf.top.find("xdr", "enable-xdr");
        if (!aerospike::is_on(main) && (xdr != nullptr || is_whole(conf))) {
          for (const aerospike::Directive* space : aerospike::shipping_namespaces(conf)) {
            findings.warn(place_of(main != nullptr ? *main : *space->find("enable-xdr")),
                          "a namespace is set to ship, but XDR is off, so its writes are not even logged",
                          "set `enable-xdr true` in the `xdr` block");
          }
        }
        for (const aerospike::Directive* space : conf.top.all("namespace")) check_namespace(*space, findings);
        for (const aerospike::Directive* datacenter : aerospike::datacenters_in_use(conf)) {
          if (datacenter->find("dc-node-address-port") != nullptr || datacenter->find("tls-node") != nullptr ||
              datacenter->find("http-url") != nullptr)
            continue;
          findings.warn(place_of(*datacenter), "this datacenter has no seed node to ship to",
                        "add dc-node-address-port HOST 3000");
        }
      }
      for (const aerospike::Directive* line : setup.xdr.lines("xdr-shipping-enabled")) {
        if (line->flag() == false)
          findings.warn(place_of(*line), "shipping is suspended, so the digest log only fills",
                        "write xdr-shipping-enabled true");
      }
    }};

}  // namespace mirrorlab::check
