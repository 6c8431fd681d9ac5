#include "experiment/xdr_in_effect.hpp"

#include <fmt/core.h>

namespace mirrorlab {
namespace {

constexpr const char* by_default = "Aerospike's default";

settings::Listing server_of(const std::string& pipeline, const XdrSource& source) {
  const auto& config = source.config;
  settings::Listing listing(fmt::format("{}: Aerospike {}", pipeline, config.version.text()), config.origins,
                            by_default);
  listing.add_flag("enable-xdr", config.enabled);
  listing.add_flag("xdr-shipping-enabled", config.shipping_enabled);
  listing.add("xdr-digestlog-path", fmt::format("{} bytes", config.digestlog_size));
  listing.add_number("xdr-min-digestlog-free-pct", config.min_digestlog_free_pct);
  listing.add_number("xdr-read-threads", config.read_threads);
  listing.add_millis("xdr-hotkey-time-ms", config.hotkey_time);
  listing.add_number("xdr-max-ship-throughput", config.max_ship_throughput);
  listing.add_number("xdr-max-ship-bandwidth", config.max_ship_bandwidth);
  listing.add_number("xdr-compression-threshold", config.compression_threshold);
  listing.add_millis("xdr-write-timeout", config.write_timeout);
  if (config.has_transaction_queues()) {
    listing.add_number("transaction-queues", config.transaction_queues);
    listing.add_number("transaction-threads-per-queue", config.threads_per_queue);
  } else {
    listing.add_number("service-threads", config.local_read_threads);
  }
  return listing;
}

}  // namespace

void add_xdr_listings(std::vector<settings::Listing>& listings, const std::string& pipeline, const XdrSource& source) {
  listings.push_back(server_of(pipeline, source));
  // The scenario's own key and its number of nodes overrule the file's.
  const bool as_in_file = source.config.replication_factor == source.replication_factor;
  auto& space =
      listings.emplace_back(pipeline + ": namespace", as_in_file ? source.config.origins : settings::Origins{},
                            "the scenario, or its defaults");
  space.add_number("replication-factor", source.replication_factor);
  for (const XdrDestination& destination : source.destinations) {
    const auto datacenter = source.config.datacenter(destination.name);
    auto& listing = listings.emplace_back(fmt::format("{}: datacenter {}", pipeline, destination.name),
                                          datacenter.origins, by_default);
    listing.add_number("dc-connections", datacenter.connections);
    listing.add_millis("dc-connections-idle-ms", datacenter.idle_limit);
  }
}

}  // namespace mirrorlab
