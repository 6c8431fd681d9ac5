#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "settings/aerospike/wiring.hpp"
#include "testbed/check/setup/xdr.hpp"

namespace mirrorlab::check {
namespace {

void require(const aerospike::Directive& line, const std::vector<const aerospike::Directive*>& blocks,
             std::string_view noun, Findings& findings) {
  std::vector<std::string> names;
  for (const aerospike::Directive* block : blocks) {
    if (!block->usable) return;
    names.push_back(block->word());
  }
  if (!line.usable || line.values.empty() || std::ranges::count(names, line.word()) > 0) return;
  const auto near = nearest(line.word(), names);
  const auto add = fmt::format("add that {}, or remove this", noun);
  findings.error(place_of(line), fmt::format("the file has no `{} {:.80}`, so this ships nothing", noun, line.word()),
                 near ? fmt::format("did you mean {}? If not, {}", *near, add) : add);
}

}  // namespace

extern const Rule xdr_undefined_name{
    .code = "XDR010",
    .summary = "XDR is told to ship to, or from, what the file does not define",
    .why =
        "Before 5.0, a namespace names its destinations, and each needs a `datacenter` block. From 5.0, a `dc` "
        "block names the namespaces, and each must exist on this node.",
    .check = [](const Setup& setup, Findings& findings) {
      for (const aerospike::Conf& conf : setup.xdr.confs) {
        const auto destinations = aerospike::destinations_in(conf);
        const auto spaces = conf.top.all("namespace");
        const bool is_new = conf.version >= aerospike::new_xdr;
        if (!is_whole(conf) && (is_new ? spaces : destinations).empty()) continue;
        for (const aerospike::Directive* block : is_new ? destinations : spaces) {
          for (const aerospike::Directive* line : block->all(is_new ? "namespace" : "xdr-remote-datacenter")) {
            require(*line, is_new ? spaces : destinations, is_new ? "namespace" : "datacenter", findings);
          }
        }
      }
    }};

}  // namespace mirrorlab::check
