#include <fmt/core.h>

#include "experiment/reader/names.hpp"
#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {
namespace {

void read_ends(const Scenario& scenario, const Node& between, Link& link) {
  const auto ends = items_of(between);
  if (ends.size() != 2 || text_of(*ends[0]) == text_of(*ends[1])) {
    between.refuse("a link joins two different sites", "name both, as in between: [east, west]");
  }
  link.first_site = lookup(scenario.sites, text_of(*ends[0]), between, "site");
  link.second_site = lookup(scenario.sites, text_of(*ends[1]), between, "site");
  if (const auto* other = link_between(scenario, link.first_site, link.second_site)) {
    between.refuse(fmt::format("links '{}' and '{}' join the same two sites", other->name, link.name),
                   "keep one; it carries traffic both ways");
  }
}

Link read_link(const Scenario& scenario, const Node& node) {
  const Section section(node, fmt::format("link '{}'", node.key),
                        {"between", "rtt", "bandwidth", "loss", "max_window", "idle_timeout"});
  Link link{.name = node.key};
  read_ends(scenario, section.require("between", "[east, west]"), link);
  link.rtt = duration_of(section.require("rtt", "70 ms"));
  link.bandwidth = bandwidth_of(section.require("bandwidth", "1 Gbit/s"));
  if (const auto* value = section.find("loss")) link.loss = loss_of(*value);
  if (const auto* value = section.find("max_window")) link.max_window = size_of(*value, 1000);
  if (const auto* value = section.find("idle_timeout")) link.idle_timeout = positive_duration_or_never(*value);
  return link;
}

}  // namespace

void read_network(Reading& reading) {
  auto& scenario = reading.scenario;
  for (auto& name : site_names(reading.root)) scenario.sites.push_back({.name = std::move(name)});
  if (scenario.sites.empty()) scenario.sites.push_back({.name = "local"});
  for (const auto* node : things_in(reading.root, "sites")) {
    const Section section(*node, fmt::format("site '{}'", node->key), {"rtt"});
    const auto site = index_of(scenario.sites, node->key);
    if (!site) {
      node->refuse(fmt::format("no cluster, pipeline or link is at the site '{}'", node->key),
                   suggest(node->key, names_of(scenario.sites)));
    }
    if (const auto* rtt = section.find("rtt")) scenario.sites[*site].rtt = positive_duration_of(*rtt);
  }
  for (const auto* node : things_in(reading.root, "links")) scenario.links.push_back(read_link(scenario, *node));
}

int site_of(const Reading& reading, const Section& thing) {
  const auto& sites = reading.scenario.sites;
  if (sites.size() == 1) return 0;
  const auto* site = thing.find("site");
  if (site == nullptr)
    thing.node().refuse(thing.what() + " lacks `site`", "add it, with one of " + some_of(names_of(sites)));
  return lookup(sites, text_of(*site), *site, "site");
}

void require_link(const Reading& reading, const Section& pipeline, int site, int cluster) {
  const auto& scenario = reading.scenario;
  const int far_site = scenario.clusters[cluster].site;
  if (site == far_site || link_between(scenario, site, far_site) != nullptr) return;
  const auto& here = scenario.sites[site].name;
  const auto& there = scenario.sites[far_site].name;
  pipeline.require("site", here)
      .refuse(fmt::format("{} at site '{}' needs cluster '{}' at site '{}', but no link joins them", pipeline.what(),
                          here, scenario.clusters[cluster].name, there),
              fmt::format("check the sites' names, or add to `links` one like {{between: [{}, {}], rtt: 70 ms, "
                          "bandwidth: 1 Gbit/s}}",
                          here, there));
}

}  // namespace mirrorlab::reader
