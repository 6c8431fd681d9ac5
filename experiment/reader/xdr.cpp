#include "experiment/reader/xdr.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/xdr_source.hpp"
#include "settings/aerospike/conf.hpp"

namespace mirrorlab::reader {
namespace {

namespace aerospike = settings::aerospike;

constexpr int most_nodes = 128;
constexpr Count most_read_threads = 1024;
constexpr Count most_connections = 1024;
constexpr Count most_connections_in_all = 100'000;
constexpr Count most_streams = 500'000;
constexpr Duration highest_cost = 1h;

constexpr auto timed_costs = std::to_array<std::pair<std::string_view, Duration XdrCosts::*>>({
    {"record", &XdrCosts::record},
    {"skip", &XdrCosts::skip},
    {"compress", &XdrCosts::compress},
    {"log_entry", &XdrCosts::log_entry},
    {"service_read", &XdrCosts::service_read},
    {"client_write", &XdrCosts::client_write},
    {"read_latency", &XdrCosts::read_latency},
});

constexpr auto assumed_counts = std::to_array<std::pair<std::string_view, Count XdrAssumptions::*>>({
    {"request_queue", &XdrAssumptions::request_queue},
    {"response_queue", &XdrAssumptions::response_queue},
    {"first_in_flight", &XdrAssumptions::first_in_flight},
    {"least_in_flight", &XdrAssumptions::least_in_flight},
});

std::optional<double> capacity_of(const Node* node) {
  if (node == nullptr || text_of(*node) == "unlimited") return std::nullopt;
  const Volume rate = parsed(*node, parse_load_rate);
  if (!rate.in_records || rate.amount <= 0) {
    node->refuse(fmt::format("{}: '{:.40}' is not a positive rate of records", node->key, node->text),
                 "write it as in 5000 records/s, or unlimited");
  }
  return rate.amount;
}

Bytes small_size_of(const Node& node, Bytes least) {
  const Bytes size = size_of(node, least);
  if (size > MiB) node.refuse(fmt::format("{}: '{}' is too large", node.key, node.text), "write at most 1 MiB");
  return size;
}

// Of the scenario's own `costs`, this takes the preset and `record`.
void apply_costs(Reading& reading, const Node* node, XdrCosts& costs) {
  if (node == nullptr) return;
  if (const auto* preset = node->find("preset")) {
    const bool is_file = text_of(*preset).find_first_of("./") != std::string::npos;
    costs = !is_file && word_of(*preset, {"default", "none"}) == "none" ? XdrCosts{} : default_xdr_costs;
    if (is_file) {
      reading.warn(preset->where, "a calibration holds Kafka's costs, so an xdr pipeline keeps its defaults",
                   "list XDR's costs under the pipeline's `costs`");
    }
  }
  for (const auto& [name, member] : timed_costs) {
    const auto* value = node->find(name);
    if (value == nullptr) continue;
    costs.*member = duration_of(*value);
    if (costs.*member > highest_cost)
      value->refuse(fmt::format("{}: '{}' is too long", name, value->text), "write at most 1 h");
  }
  if (const auto* value = node->find("ship_overhead")) costs.ship_overhead = small_size_of(*value, 0);
  costs.read_capacity = capacity_of(node->find("read_capacity"));
}

XdrCosts read_xdr_costs(Reading& reading, const Node* node) {
  Words keys{"preset", "read_capacity", "ship_overhead"};
  for (const auto& cost : timed_costs) keys.emplace_back(cost.first);
  XdrCosts costs = default_xdr_costs;
  apply_costs(reading, reading.root.find("costs"), costs);
  if (node != nullptr) apply_costs(reading, &Section(*node, "an xdr pipeline's `costs`", keys).node(), costs);
  return costs;
}

XdrAssumptions read_assumptions(const Node* node) {
  XdrAssumptions assumed;
  if (node == nullptr) return assumed;
  Words keys{"digestlog_entry", "bandwidth_unit", "failover_delay"};
  for (const auto& count : assumed_counts) keys.emplace_back(count.first);
  const Section section(*node, "`assumptions`", keys);
  for (const auto& [name, member] : assumed_counts) {
    if (const auto* value = section.find(name)) assumed.*member = whole_of(*value, 1, 1'000'000);
  }
  if (const auto* value = section.find("digestlog_entry")) assumed.digestlog_entry = small_size_of(*value, 20);
  if (const auto* value = section.find("bandwidth_unit")) assumed.bandwidth_unit = small_size_of(*value, 1);
  if (const auto* value = section.find("failover_delay")) assumed.failover_delay = duration_of(*value);
  return assumed;
}

aerospike::Conf read_conf_files(Reading& reading, const Section& section, std::optional<Version> version) {
  aerospike::Conf conf{.version = version.value_or(aerospike::newest_modelled), .top = {.where = section.node().where}};
  const auto* paths = section.find("config_file");
  for (const auto* path : paths != nullptr ? one_or_more(*paths) : std::vector<const Node*>{}) {
    const auto file = open_config_file(reading, *path);
    auto more = aerospike::read_conf(file.bytes, file.name, conf.version);
    if (!more.top.inside.empty() || more.problems.empty()) conf.top.where = more.top.where;
    conf.has_new_xdr = conf.has_new_xdr || more.has_new_xdr;
    conf.problems.insert(conf.problems.end(), more.problems.begin(), more.problems.end());
    conf.top.inside.insert(conf.top.inside.end(), more.top.inside.begin(), more.top.inside.end());
  }
  return conf;
}

aerospike::XdrConfig read_config(Reading& reading, const Section& section, int cores) {
  std::optional<Version> version;
  if (const auto* node = section.find("aerospike")) {
    version = aerospike::parse_release(text_of(*node), node->where);
  } else {
    reading.warn(section.node().where,
                 fmt::format("{} names no version, so the newest modelled, {}, is used", section.what(),
                             aerospike::newest_modelled.text()),
                 "set `aerospike` to the one that you run");
  }
  auto conf = read_conf_files(reading, section, version);
  if (version >= aerospike::new_xdr) conf.top.where = section.find("aerospike")->where;
  const auto* files = section.find("config_file");
  return aerospike::resolve_xdr(std::move(conf), files != nullptr && !one_or_more(*files).empty(),
                                entries_of(section.find("config")), cores, reading.warnings);
}

void check_limits(const Section& section, const XdrSource& source, int nodes) {
  const auto require = [&](bool holds, const char* key, std::string_view cause, std::string fix) {
    if (holds) return;
    const auto origin = source.config.origins.find(key);
    throw InputError(origin != source.config.origins.end() ? origin->second.where : section.node().where,
                     fmt::format("{}: {}", key, cause), std::move(fix));
  };
  require(source.config.read_threads <= most_read_threads, "xdr-read-threads", "that is more than the model takes",
          fmt::format("write at most {}", format_count(most_read_threads)));
  require(source.config.write_timeout > Duration{}, "xdr-write-timeout", "what 0 does is not known",
          "write milliseconds, as in 10000");
  require(source.config.digestlog_size >= MiB, "xdr-digestlog-path", "the digest log is under 1 MiB",
          "end its size in M or G");
  Count connections = 0;
  for (const XdrDestination& destination : source.destinations) {
    const Count each = source.config.datacenter(destination.name).connections;
    require(each >= 1 && each <= most_connections, "dc-connections", "that is outside what the model takes",
            fmt::format("write a number from 1 to {}", format_count(most_connections)));
    connections += each * nodes;
  }
  require(connections <= most_connections_in_all, "dc-connections",
          fmt::format("the nodes would open over {} connections", format_count(most_connections_in_all)),
          "lower it, or simulate fewer nodes with their share of the load");
}

XdrDestination read_destination(const Reading& reading, const Node& node, int from) {
  const Section section(node, fmt::format("destination '{}'", node.key), {"site", "capacity"});
  const Scenario& scenario = reading.scenario;
  const int site = site_of(reading, section);
  if (site != from && link_between(scenario, from, site) == nullptr) {
    node.refuse(fmt::format("no link joins {} at site '{}' to its pipeline", section.what(), scenario.sites[site].name),
                fmt::format("add to `links` one like {{between: [{}, {}], rtt: 70 ms, bandwidth: 1 Gbit/s}}",
                            scenario.sites[from].name, scenario.sites[site].name));
  }
  return {node.key, site, capacity_of(section.find("capacity"))};
}

std::vector<XdrDestination> read_destinations(Reading& reading, const Section& section, int site,
                                              const aerospike::XdrConfig& config) {
  const auto& list = section.require("destinations", "{remote: {site: west}}");
  std::vector<XdrDestination> destinations;
  for (const auto* node : members_of(list)) destinations.push_back(read_destination(reading, *node, site));
  if (destinations.empty() || destinations.size() > aerospike::most_datacenters) {
    list.refuse(fmt::format("{} has {}", section.what(), counted(std::ssize(destinations), "destination")),
                fmt::format("list from 1 to {}, as in {{remote: {{site: west}}}}", aerospike::most_datacenters));
  }
  for (const auto& datacenter : config.datacenters) {
    if (datacenter.name.empty() || index_of(destinations, datacenter.name)) continue;
    reading.warn(
        list.where,
        fmt::format("the config file ships to '{:.80}', which is not among the destinations that are simulated",
                    datacenter.name),
        "list each under its name, since the slowest sets the pace of all");
  }
  return destinations;
}

}  // namespace

Pipeline read_xdr(Reading& reading, const Node& node) {
  const Section section(node, fmt::format("xdr pipeline '{}'", node.key),
                        {"kind", "site", "workers", "host", "config_file", "costs", "aerospike", "replication_factor",
                         "destinations", "config", "assumptions"});
  Pipeline pipeline{
      .name = node.key, .site = site_of(reading, section), .host = read_host(reading, section.find("host"))};
  if (const auto* workers = section.find("workers")) pipeline.workers = whole_of(*workers, 1, most_nodes);
  XdrSource source{.config = read_config(reading, section, pipeline.host.cores),
                   .costs = read_xdr_costs(reading, section.find("costs")),
                   .assumptions = read_assumptions(section.find("assumptions"))};
  source.destinations = read_destinations(reading, section, pipeline.site, source.config);
  Count copies = source.config.replication_factor.value_or(2);
  if (const auto* stated = section.find("replication_factor")) {
    copies = whole_of(*stated, 1, 256);
    if (copies > pipeline.workers) {
      reading.warn(
          stated->where,
          fmt::format("{} can hold only {} of each record", counted(pipeline.workers, "node"), pipeline.workers),
          "raise `workers`, or lower `replication_factor`");
    }
  }
  source.replication_factor = static_cast<int>(std::min<Count>(copies, pipeline.workers));
  check_limits(section, source, pipeline.workers);
  pipeline.spec = XdrSpec{std::make_shared<const XdrSource>(std::move(source))};
  return pipeline;
}

void read_keys(Reading& reading, const Section& section, Load& load) {
  load.cluster = -1;
  load.shares = {{.share = 1}};
  if (const auto* node = section.find("weights"))
    node->refuse("`weights` are for a topic's partitions", "give an xdr pipeline's load `keys` and `skew`");
  if (const auto* node = section.find("keys")) {
    load.keys = parsed(*node, [](std::string_view text, const Location& where) {
      return parse_whole(text, where, 1, 1'000'000'000'000);
    });
  }
  if (const auto* node = section.find("skew")) {
    load.key_skew = number_of(*node, 0, 10);
    if (!load.keys && load.key_skew > 0)
      reading.warn(node->where, "`skew` has no effect while every write has a new key", "add `keys`");
  }

  const Pipeline& pipeline = reading.scenario.pipelines[load.pipeline.value_or(0)];
  const Count places = pipeline.workers * std::clamp(pipeline.workers - 1, 1, XdrSource::most_heirs) *
                       std::get<XdrSpec>(pipeline.spec).source->config.read_threads;
  const auto streams_of = [&](const Load& each) {
    const Count bands =
        each.keys && each.key_skew > 0 ? std::bit_width(static_cast<std::uint64_t>(*each.keys / places)) + 1 : 1;
    return each.pipeline == load.pipeline ? places * bands : 0;
  };
  Count streams = streams_of(load);
  for (const Load& other : reading.scenario.loads) streams += streams_of(other);
  if (streams > most_streams) {
    section.node().refuse(fmt::format("the nodes, read threads and loads of '{}' come to over {} groups of keys",
                                      pipeline.name, format_count(most_streams)),
                          "merge loads, or simulate fewer nodes with their share of the load");
  }
}

}  // namespace mirrorlab::reader
