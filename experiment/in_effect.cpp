#include "experiment/in_effect.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "experiment/spark_listing.hpp"
#include "experiment/xdr_in_effect.hpp"
#include "settings/kafka_listings.hpp"

namespace mirrorlab {
namespace {

using Listings = std::vector<settings::Listing>;

constexpr std::size_t most_topic_groups = 20;

std::string hardware_of(const HostSpec& host) {
  return fmt::format("{}, a NIC of {} and a disk of {}", counted(host.cores, "core"), format_rate(host.nic),
                     format_rate(host.disk));
}

std::string rate_of(const Load& load) {
  const auto [least, most] = std::ranges::minmax(load.steps, {}, &RateStep::records_per_second);
  const auto text = [&](const RateStep& step) {
    return format_rate(step.records_per_second * static_cast<double>(load.record_size));
  };
  return least.records_per_second == most.records_per_second ? text(most) : text(least) + " to " + text(most);
}

settings::Listing set_up_of(const Scenario& scenario) {
  settings::Listing listing("The set-up", {}, "the scenario, or its defaults");
  listing.add("duration", fmt::format("{}, of which {} is warm-up", format_duration(scenario.duration),
                                      format_duration(scenario.warmup)));
  for (const Link& link : scenario.links) {
    listing.add(link.name, fmt::format("{} to {}: {} round trip, {}, {:g}% loss", scenario.sites[link.first_site].name,
                                       scenario.sites[link.second_site].name, format_duration(link.rtt),
                                       format_rate(link.bandwidth), 100 * link.loss));
  }
  for (const Cluster& cluster : scenario.clusters) {
    listing.add(cluster.name, fmt::format("{} at {}, each with {}", counted(cluster.brokers, "broker"),
                                          scenario.sites[cluster.site].name, hardware_of(cluster.host)));
  }
  for (const Pipeline& pipeline : scenario.pipelines) {
    listing.add(pipeline.name, fmt::format("{} at {}, each with {}", counted(pipeline.workers, "worker"),
                                           scenario.sites[pipeline.site].name, hardware_of(pipeline.host)));
  }
  for (const Load& load : scenario.loads) {
    listing.add(load.name,
                fmt::format("{} in records of {}, after a backlog of {}", rate_of(load),
                            format_bytes(static_cast<double>(load.record_size)), counted(load.backlog, "record")));
  }
  return listing;
}

bool same_values(const settings::Listing& left, const settings::Listing& right) {
  return std::ranges::equal(left.rows(), right.rows(), [](const auto& one, const auto& other) {
    return one.key == other.key && one.value == other.value && one.origin == other.origin;
  });
}

// Topics with the same settings are listed once.
void add_topics(Listings& listings, const Cluster& cluster) {
  struct Group {
    const Topic* first;
    settings::Listing listing;
    std::int64_t size = 1;
  };
  std::vector<Group> groups;
  std::int64_t left_out = 0;
  for (const Topic& topic : cluster.topics) {
    if (topic.internal) continue;
    const auto listing = settings::listing_of("", topic.config);
    const auto group =
        std::ranges::find_if(groups, [&](const Group& other) { return same_values(other.listing, listing); });
    if (group != groups.end()) {
      ++group->size;
    } else if (groups.size() < most_topic_groups) {
      groups.push_back({&topic, listing});
    } else {
      ++left_out;
    }
  }
  for (const Group& group : groups) {
    auto owner = fmt::format("{}: topic {}", cluster.name, group.first->name);
    if (group.size > 1) owner += fmt::format(" and {} more", format_count(group.size - 1));
    if (left_out > 0 && &group == &groups.back())
      owner += fmt::format(" ({} not listed)", counted(left_out, "other topic"));
    listings.push_back(settings::listing_of(owner, group.first->config));
  }
}

void add_pipeline(Listings& listings, const Pipeline& pipeline) {
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) {
    std::ranges::move(settings::listings_of(pipeline.name, mirror->config), std::back_inserter(listings));
  } else if (const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec)) {
    listings.push_back(settings::listing_of(pipeline.name, cdc->producer, false));
  } else if (const auto* spark = std::get_if<SparkSpec>(&pipeline.spec)) {
    listings.insert(listings.end(), {listing_of(pipeline.name, *spark->job),
                                     settings::listing_of(pipeline.name, spark->job->consumer)});
  } else if (const auto* xdr = std::get_if<XdrSpec>(&pipeline.spec)) {
    add_xdr_listings(listings, pipeline.name, *xdr->source);
  }
}

}  // namespace

std::vector<settings::Listing> settings_in_effect(const Scenario& scenario) {
  Listings listings{set_up_of(scenario)};
  for (const Pipeline& pipeline : scenario.pipelines) add_pipeline(listings, pipeline);
  for (const Cluster& cluster : scenario.clusters) {
    listings.push_back(settings::listing_of(cluster.name, cluster.config));
    add_topics(listings, cluster);
  }
  return listings;
}

}  // namespace mirrorlab
