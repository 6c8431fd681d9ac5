#include "settings/aerospike/wiring.hpp"

#include <fmt/core.h>

#include <set>

#include "settings/aerospike/xdr_config.hpp"

namespace mirrorlab::settings::aerospike {

std::vector<const Directive*> destinations_in(const Conf& conf) {
  std::vector<const Directive*> found;
  for (const Directive* xdr : conf.top.all("xdr")) {
    for (const Directive* each : xdr->all(conf.version < new_xdr ? "datacenter" : "dc")) found.push_back(each);
  }
  return found;
}

bool is_on(const Directive* flag) { return flag != nullptr && flag->flag().value_or(true); }

std::vector<const Directive*> shipping_namespaces(const Conf& conf) {
  auto spaces = conf.top.all("namespace");
  std::erase_if(spaces, [](const Directive* space) {
    return !is_on(space->find("enable-xdr")) || space->find("xdr-remote-datacenter") == nullptr;
  });
  return spaces;
}

std::vector<const Directive*> datacenters_in_use(const Conf& conf) {
  std::set<std::string> named;
  for (const Directive* space : shipping_namespaces(conf)) {
    for (const Directive* line : space->all("xdr-remote-datacenter")) named.insert(line->word());
  }
  auto blocks = destinations_in(conf);
  std::erase_if(blocks, [&](const Directive* block) { return !named.contains(block->word()); });
  return blocks;
}

std::optional<Diagnostic> why_nothing_ships(const Conf& conf) {
  const Directive* xdr = conf.top.find("xdr");
  if (const Directive* main = conf.top.find("xdr", "enable-xdr"); !is_on(main)) {
    const Directive* cited = main != nullptr ? main : xdr != nullptr ? xdr : &conf.top;
    return Diagnostic{cited->where, "XDR is off, so no write is logged or shipped",
                      "set `enable-xdr true` in the `xdr` block"};
  }
  // A file with no namespace is an excerpt, which says nothing of them.
  const Directive* space = conf.top.find("namespace");
  if (space == nullptr || space->values.empty() || !shipping_namespaces(conf).empty()) return std::nullopt;
  return Diagnostic{xdr->where, "no namespace has both `enable-xdr true` and a destination, so nothing is shipped",
                    "add `enable-xdr true` and `xdr-remote-datacenter NAME` to each namespace that should ship"};
}

std::vector<Problem> conflicts_in(const Conf& conf) {
  std::vector<Problem> problems;
  if (conf.version >= new_xdr) return problems;
  const auto refuse = [&](const Directive& line, std::string cause, std::string fix) {
    problems.push_back({Flaw::bad_value, std::string(line.key->name), {line.where, std::move(cause), std::move(fix)}});
  };
  if (const auto destinations = destinations_in(conf); destinations.size() > most_datacenters) {
    refuse(*destinations[most_datacenters],
           fmt::format("Aerospike does not start with over {} datacenters", most_datacenters), "remove some");
  }
  for (const Directive* space : conf.top.all("namespace")) {
    std::set<std::string> named;
    for (const Directive* line : space->all("xdr-remote-datacenter")) {
      if (line->values.empty()) {
        refuse(*line, "xdr-remote-datacenter: a value is missing, so Aerospike does not start", "name a datacenter");
      } else if (!named.insert(line->word()).second) {
        refuse(*line, "the namespace names this datacenter twice, so Aerospike does not start", "remove this line");
      }
    }
  }
  if (const Directive* threads = conf.top.find("xdr", "xdr-read-threads");
      threads != nullptr && threads->number() == 0) {
    refuse(*threads, "with no read thread, XDR can ship nothing", "write xdr-read-threads 4, the default");
  }
  const Directive* main = conf.top.find("xdr", "enable-xdr");
  if (main != nullptr && main->flag() == true && conf.top.find("xdr", "xdr-digestlog-path") == nullptr) {
    refuse(*main, "XDR is on, but has no digest log to work from",
           "add `xdr-digestlog-path /opt/aerospike/xdr/digestlog 100G` to the `xdr` block");
  }
  return problems;
}

}  // namespace mirrorlab::settings::aerospike
