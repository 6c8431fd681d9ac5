#include "testbed/check/setup/xdr.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/aerospike/wiring.hpp"
#include "settings/wording.hpp"
#include "testbed/check/setup/files.hpp"

namespace mirrorlab::check {
namespace {

using aerospike::Conf;
using aerospike::Directive;

struct Default {
  std::string_view block;
  std::string_view key;
  std::string_view value;
};

// These are all that --effective shows, and none can be a secret.
constexpr auto defaults = std::to_array<Default>({
    {"xdr", "enable-xdr", "false"},
    {"xdr", "xdr-digestlog-path", ""},
    {"xdr", "xdr-read-threads", "4"},
    {"xdr", "xdr-client-threads", "3"},
    {"xdr", "xdr-hotkey-time-ms", "100"},
    {"xdr", "xdr-max-ship-throughput", "0"},
    {"xdr", "xdr-max-ship-bandwidth", "0"},
    {"xdr", "xdr-compression-threshold", "0"},
    {"xdr", "xdr-write-timeout", "10000"},
    {"xdr", "xdr-info-timeout", "10000"},
    {"xdr", "xdr-min-digestlog-free-pct", "0"},
    {"xdr", "xdr-digestlog-iowait-ms", "500"},
    {"xdr", "xdr-shipping-enabled", "true"},
    {"xdr", "xdr-delete-shipping-enabled", "true"},
    {"xdr", "xdr-nsup-deletes-enabled", "false"},
    {"xdr", "forward-xdr-writes", "false"},
    {"xdr", "xdr-ship-bins", "false"},
    {"xdr/datacenter", "dc-connections", "64"},
    {"xdr/datacenter", "dc-connections-idle-ms", "55000"},
    {"xdr/datacenter", "dc-use-alternate-services", "false"},
    {"namespace", "enable-xdr", "false"},
    {"namespace", "replication-factor", "2"},
    {"namespace", "sets-enable-xdr", "true"},
    {"namespace", "ns-forward-xdr-writes", "false"},
    {"namespace", "allow-xdr-writes", "true"},
    {"namespace", "allow-nonxdr-writes", "true"},
    {"xdr/dc/namespace", "hot-key-ms", "100"},
    {"xdr/dc/namespace", "max-throughput", "100000"},
    {"xdr/dc/namespace", "transaction-queue-limit", "16384"},
    {"xdr/dc/namespace", "enable-compression", "false"},
    {"xdr/dc/namespace", "forward", "false"},
    {"xdr/dc/namespace", "ship-nsup-deletes", "false"},
});

std::string value_of(const Directive& line) {
  if (!line.usable) return "(unknown)";
  if (line.key->form == aerospike::Form::flag) return line.flag() == true ? "true" : "false";
  const auto number = std::to_string(line.number().value_or(0));
  return line.key->form == aerospike::Form::path_and_size ? line.word() + " " + number : number;
}

void add_effective(const Directive& block, const std::string& path, const std::string& name, Version version,
                   std::vector<Effective>& all) {
  Effective effective{name};
  for (const Default& each : defaults) {
    if (each.block != path || !aerospike::find_key(path, each.key, version)->is_in(version)) continue;
    const std::string key(each.key);
    const Directive* line = block.find(key);
    effective.values.push_back(line != nullptr ? EffectiveValue{key, value_of(*line), line->where, key}
                                               : EffectiveValue{key, std::string(each.value), {}, "default"});
  }
  if (!effective.values.empty()) all.push_back(std::move(effective));
  for (const Directive& inner : block.inside) {
    const bool named = inner.key->form == aerospike::Form::named_block;
    if (!named && inner.key->form != aerospike::Form::block) continue;
    const std::string key(inner.key->name);
    add_effective(inner, path.empty() ? key : path + "/" + key,
                  (name.empty() ? key : name + "." + key) + (named ? "." + inner.word() : ""), version, all);
  }
}

}  // namespace

std::vector<const Conf*> XdrSetup::running() const {
  std::vector<const Conf*> found;
  for (const Conf& conf : confs) {
    if (conf.version < aerospike::new_xdr && aerospike::is_on(conf.top.find("xdr", "enable-xdr")))
      found.push_back(&conf);
  }
  return found;
}

std::vector<const Directive*> XdrSetup::lines(std::string_view key) const {
  std::vector<const Directive*> found;
  for (const Conf* conf : running()) {
    if (const Directive* line = conf->top.find("xdr", key); line != nullptr && line->usable) found.push_back(line);
  }
  return found;
}

void XdrSetup::report(aerospike::Flaw flaw, Findings& findings) const {
  for (const Conf& conf : confs) {
    for (const aerospike::Problem& problem : conf.problems) {
      const auto& [where, cause, fix] = problem.diagnostic;
      if (problem.flaw == flaw)
        findings.add(problem.is_fatal() ? Severity::error : Severity::warning, {where, problem.key}, cause, fix);
    }
  }
}

XdrSetup read_xdr(FileSetup& files, const Options& options) {
  std::optional<Version> version;
  if (options.aerospike) version = aerospike::parse_release(*options.aerospike, {"--aerospike"});
  XdrSetup setup;
  files.read_each(settings::FileKind::aerospike, [&](const File& file) {
    Conf& conf = setup.confs.emplace_back(aerospike::read_conf(file.bytes, file.name, version));
    for (auto& problem : aerospike::conflicts_in(conf)) conf.problems.push_back(std::move(problem));
    files.read_as(file.name, fmt::format("Aerospike {}{}", conf.version.text(), version ? "" : " (assumed)"));
    add_effective(conf.top, "", "", conf.version, setup.effective);
  });
  files.read_each(settings::FileKind::xdr_statistics, [&](const File& file) {
    auto statistics = aerospike::read_statistics(file.bytes, file.name);
    if (!statistics.are_of_xdr()) {
      throw InputError({file.name}, "this holds none of XDR's statistics as name=value",
                       "save the output of asinfo -v statistics/xdr");
    }
    setup.statistics.push_back(std::move(statistics));
  });
  return setup;
}

Place place_of(const Directive& line) { return {line.where, std::string(line.key->name)}; }

bool is_whole(const Conf& conf) {
  const auto hides_lines = [](const aerospike::Problem& problem) {
    return problem.flaw <= aerospike::Flaw::unknown_key;
  };
  return conf.top.find("network") != nullptr && !conf.has_placeholder_lines &&
         std::ranges::none_of(conf.problems, hides_lines);
}

}  // namespace mirrorlab::check
