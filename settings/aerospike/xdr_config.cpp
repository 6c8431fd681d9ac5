#include "settings/aerospike/xdr_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "settings/aerospike/wiring.hpp"
#include "settings/wording.hpp"

namespace mirrorlab::settings::aerospike {
namespace {

// Keys that would change a run, but that the model gives no effect.
constexpr auto not_modelled = std::to_array<std::string_view>(
    {"xdr-client-threads", "xdr-ship-bins", "xdr-ship-delay", "xdr-digestlog-iowait-ms", "xdr-info-timeout",
     "forward-xdr-writes", "xdr-delete-shipping-enabled", "xdr-nsup-deletes-enabled", "enable-change-notification",
     "dc-type", "dc-ship-bins", "sets-enable-xdr", "set-enable-xdr", "ns-forward-xdr-writes", "post-write-queue"});

class Numbers {
 public:
  Numbers(Origins& origins, Warnings& warnings) : origins_(origins), warnings_(warnings) {}

  Count of(const Directive* line, Count otherwise) {
    if (line == nullptr) return otherwise;
    const std::string name(line->key->name);
    const auto number = line->number();
    if (number) {
      origins_[name] = {name, join(line->values, " "), line->where};
    } else {
      warn(warnings_, line->where, fmt::format("`{}` is a placeholder, so {} is used", name, otherwise),
           "give its value under the pipeline's `config`");
    }
    return number.value_or(otherwise);
  }
  bool flag(const Directive* line, bool otherwise) {
    if (line == nullptr) return otherwise;
    const std::string name(line->key->name);
    origins_[name] = {name, join(line->values, " "), line->where};
    return is_on(line);
  }
  Duration millis(const Directive* line, Duration otherwise) { return from_millis(of(line, otherwise / 1ms)); }

 private:
  Origins& origins_;
  Warnings& warnings_;
};

void refuse_new_xdr(const Conf& conf) {
  if (!conf.has_new_xdr && conf.version < new_xdr) return;
  const Directive* dc = conf.top.find("xdr", "dc");
  throw InputError(dc != nullptr ? dc->where : conf.top.where,
                   "XDR 5.0 or later: no digest log or read threads, which are what the model is made of",
                   "simulate a release before 5.0; `mirrorlab check` reads the files of later ones");
}

void raise_problems(const Conf& conf, Warnings& warnings) {
  for (const auto& problems : {conf.problems, conflicts_in(conf)}) {
    for (const Problem& problem : problems) {
      const auto& [where, cause, fix] = problem.diagnostic;
      if (problem.is_fatal()) throw InputError(where, cause, fix);
      warn(warnings, where, cause, fix);
    }
  }
}

void warn_of_unmodelled(const Directive& block, std::vector<std::string_view>& told, Warnings& warnings) {
  for (const Directive& line : block.inside) {
    warn_of_unmodelled(line, told, warnings);
    const auto name = line.key->name;
    if (std::ranges::count(not_modelled, name) == 0 || std::ranges::count(told, name) > 0) continue;
    told.push_back(name);
    warn(warnings, line.where, fmt::format("`{}` is not modelled", name),
         "describe only the writes that are shipped, at the size that is shipped");
  }
}

bool keeps_data_in_memory(const Directive* space) {
  const Directive* engine = space->find("storage-engine");
  if (engine == nullptr || engine->word() == "memory") return true;
  return is_on(engine->find("data-in-memory")) && !is_on(engine->find("commit-to-device"));
}

Count local_read_threads(const Conf& conf, XdrConfig& config, int cores, Numbers& numbers) {
  const bool in_memory = std::ranges::all_of(conf.top.all("namespace"), keeps_data_in_memory);
  const auto service = [&](std::string_view name, Count otherwise) {
    return numbers.of(conf.top.find("service", name), otherwise);
  };
  if (!config.has_transaction_queues()) return service("service-threads", in_memory ? cores : 5 * cores);
  config.transaction_queues = service("transaction-queues", in_memory ? 4 : cores);
  config.threads_per_queue = service("transaction-threads-per-queue", 4);
  return config.transaction_queues * config.threads_per_queue;
}

std::vector<Datacenter> datacenters_of(const Conf& conf, Origins& origins, Warnings& warnings) {
  std::vector<Datacenter> datacenters;
  for (const Directive* block : shipping_namespaces(conf).empty() ? destinations_in(conf) : datacenters_in_use(conf)) {
    Datacenter& datacenter = datacenters.emplace_back(Datacenter{block->word()});
    Numbers numbers(datacenter.origins, warnings);
    datacenter.connections = numbers.of(block->find("dc-connections"), datacenter.connections);
    datacenter.idle_limit = numbers.millis(block->find("dc-connections-idle-ms"), datacenter.idle_limit);
    for (const auto& [key, entry] : datacenter.origins) origins[key] = entry;
  }
  return datacenters;
}

}  // namespace

Datacenter XdrConfig::datacenter(const std::string& name) const {
  const auto found = std::ranges::find(datacenters, name, &Datacenter::name);
  if (found != datacenters.end()) return *found;
  return datacenters.empty() ? Datacenter{name} : datacenters.front();
}

XdrConfig resolve_xdr(Conf file, bool has_file, const Entries& loose, int cores, Warnings& warnings) {
  refuse_new_xdr(file);
  if (!has_file) {
    add_loose_key(file, {"enable-xdr", "true", file.top.where});
    add_loose_key(file, {"xdr-digestlog-path", "/opt/aerospike/xdr/digestlog 100G", file.top.where});
  }
  for (const Entry& entry : loose) add_loose_key(file, entry);
  raise_problems(file, warnings);
  std::vector<std::string_view> told;
  warn_of_unmodelled(file.top, told, warnings);

  XdrConfig config{.version = file.version, .switched_off = why_nothing_ships(file)};
  Numbers numbers(config.origins, warnings);
  const auto xdr = [&](std::string_view name) { return file.top.find("xdr", name); };
  config.enabled = numbers.flag(xdr("enable-xdr"), false);
  config.shipping_enabled = numbers.flag(xdr("xdr-shipping-enabled"), true);
  config.digestlog_size = numbers.of(xdr("xdr-digestlog-path"), config.digestlog_size);
  config.min_digestlog_free_pct = numbers.of(xdr("xdr-min-digestlog-free-pct"), 0);
  config.read_threads = numbers.of(xdr("xdr-read-threads"), config.read_threads);
  config.hotkey_time = numbers.millis(xdr("xdr-hotkey-time-ms"), config.hotkey_time);
  config.max_ship_throughput = numbers.of(xdr("xdr-max-ship-throughput"), 0);
  config.max_ship_bandwidth = numbers.of(xdr("xdr-max-ship-bandwidth"), 0);
  config.compression_threshold = numbers.of(xdr("xdr-compression-threshold"), 0);
  config.write_timeout = numbers.millis(xdr("xdr-write-timeout"), config.write_timeout);
  config.local_read_threads = local_read_threads(file, config, cores, numbers);
  config.datacenters = datacenters_of(file, config.origins, warnings);
  const auto spaces = shipping_namespaces(file);
  const Directive* copies =
      spaces.empty() ? file.top.find("namespace", "replication-factor") : spaces.front()->find("replication-factor");
  if (copies != nullptr) config.replication_factor = numbers.of(copies, 2);
  if (config.switched_off) warnings.push_back(*config.switched_off);
  if (spaces.size() > 1) {
    warn(warnings, spaces[1]->where,
         "several namespaces ship, and the model treats them as one with the first one's replication-factor",
         "simulate them apart if their destinations differ");
  }
  return config;
}

}  // namespace mirrorlab::settings::aerospike
