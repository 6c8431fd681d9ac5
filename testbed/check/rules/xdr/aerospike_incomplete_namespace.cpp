#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

bool is_zero(const aerospike::Directive* seconds) {
  if (seconds == nullptr) return true;
  return seconds->usable &&
         (seconds->word().starts_with("-1") || seconds->word().find_first_of("123456789") == std::string::npos);
}

}  // namespace

extern const Rule aerospike_incomplete_namespace{
    .code = "XDR009",
    .summary = "the namespace lacks a key that it needs",
    .why =
        "From 4.9 the server stops at a namespace whose records expire although nothing removes them, and until 7.0 "
        "at one with no `memory-size`. A file with no `network` block is taken for an excerpt, and passes.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf& conf : setup.xdr.confs) {
        if (!is_whole(conf) || conf.version < Version{4, 9, 0}) continue;
        for (const aerospike::Directive* space : conf.top.all("namespace")) {
          if (conf.version < Version{7, 0, 0} && space->find("memory-size") == nullptr) {
            findings.error(place_of(*space), "the namespace has no memory-size, so Aerospike does not start",
                           "add one, as in memory-size 4G");
          }
          const aerospike::Directive* ttl = space->find("default-ttl");
          if (is_zero(ttl) || !ttl->usable || !is_zero(space->find("nsup-period")) ||
              aerospike::is_on(space->find("allow-ttl-without-nsup")))
            continue;
          findings.error(place_of(*ttl), "records expire but nsup-period is 0, so Aerospike does not start",
                         "add nsup-period 120");
        }
      }
    }};

}  // namespace mirrorlab::check
