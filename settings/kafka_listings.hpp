#pragma once

#include "settings/broker_config.hpp"
#include "settings/listing.hpp"
#include "settings/mirror_config.hpp"

// The values are those that a run uses, after every rule that changes what was written.
namespace mirrorlab::settings {

Listing listing_of(const std::string& owner, const ProducerConfig& producer, bool in_mirror);
Listing listing_of(const std::string& owner, const ConsumerConfig& consumer);
Listing listing_of(const std::string& owner, const BrokerConfig& broker);
Listing listing_of(const std::string& owner, const TopicConfig& topic);
// Its connector, worker, consumer and data producer.
std::vector<Listing> listings_of(const std::string& owner, const MirrorConfig& mirror);

}  // namespace mirrorlab::settings
