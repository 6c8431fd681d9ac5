#include <fmt/core.h>

#include <algorithm>

#include "settings/aerospike/conf.hpp"
#include "settings/aerospike/statistics.hpp"
#include "settings/aerospike/xdr_config.hpp"
#include "settings/formats/json.hpp"
#include "testbed/init/guesses.hpp"
#include "testbed/init/names.hpp"
#include "testbed/init/other_pipelines.hpp"

namespace mirrorlab::init {
namespace {

namespace aerospike = settings::aerospike;

constexpr int guessed_node_cores = 8;

struct Shipping {
  Stated release;
  int nodes = 3;
  std::vector<std::string> destinations;
};

Shipping shipping_of(const ConfigFiles& files) {
  if (files.size() > 1) {
    throw InputError({files[1].path}, "this is a second aerospike.conf, and the nodes of a scenario share one",
                     "name one node's file");
  }
  aerospike::XdrConfig config;
  const auto resolve = [&](const std::string& release, settings::Warnings& warnings) {
    if (files.empty()) return;
    const auto conf = aerospike::read_conf(files.front().bytes, files.front().path, Version::parse(release));
    config = aerospike::resolve_xdr(conf, true, {}, guessed_node_cores, warnings);
  };
  Shipping shipping{best_fit(std::nullopt, {aerospike::newest_modelled.text(), "4.6", "4.3", "4.0"}, resolve)};
  settings::Warnings repeated;
  resolve(shipping.release.value, repeated);
  shipping.nodes = static_cast<int>(std::clamp<Count>(config.replication_factor.value_or(0), shipping.nodes, 128));
  for (const auto& datacenter : config.datacenters) {
    if (!datacenter.name.empty()) shipping.destinations.push_back(datacenter.name);
  }
  if (shipping.destinations.empty()) shipping.destinations = {"remote"};
  return shipping;
}

}  // namespace

void write_xdr(Sheet& sheet, const Inputs& inputs) {
  const auto [release, nodes, destinations] = shipping_of(inputs.aerospike);
  sheet.set("kind", "xdr");
  sheet.set("site", names::near_site);
  if (!inputs.aerospike.empty()) sheet.set("config_file", links_to(inputs.aerospike));
  sheet.set("aerospike", Stated{settings::json_text(release.value), release.doubt});
  sheet.guess("workers", std::to_string(nodes), "how many nodes the source cluster has");
  sheet.guess("host", fmt::format("{{cores: {}}}", guessed_node_cores), "each node's machine");
  sheet.open("destinations");
  for (const auto& name : destinations)
    sheet.guess(name, fmt::format("{{site: {}}}", names::far_site), "add a site and a link if it lies elsewhere");
  sheet.close();
}

void write_xdr_load(Sheet& sheet, const Inputs& inputs) {
  Stated rate{"1000 records/s", "the whole cluster's peak of writes"};
  for (const auto& file : inputs.xdr_statistics) {
    const auto statistics = aerospike::read_statistics(file.bytes, file.path);
    if (statistics.are_of_new_xdr()) {
      throw InputError({file.path}, "these are statistics of XDR 5.0 or later, which is not modelled",
                       "leave this file out");
    }
    // One node's figure, over all its destinations.
    const double shipped = statistics.latest("xdr_throughput").value_or(0);
    if (shipped <= 0) continue;
    const Shipping shipping = shipping_of(inputs.aerospike);
    rate = {
        fmt::format("{:.0f} records/s", shipped * shipping.nodes / static_cast<double>(shipping.destinations.size())),
        fmt::format("xdr_throughput in {}, for each node; more is written if XDR lags", file.path)};
  }
  sheet.open(names::xdr_load);
  sheet.set("into", names::xdr);
  sheet.set("rate", rate);
  sheet.guess("record_size", "1 kB", "your mean record");
  sheet.close();
}

}  // namespace mirrorlab::init
