#pragma once

#include <map>
#include <string>

#include "settings/client_config.hpp"

namespace mirrorlab::live {

// librdkafka's own keys. Some values are secrets, so never print these.
using Properties = std::map<std::string, std::string>;

// The librdkafka that this process has loaded.
settings::Client linked_client();

// Every value that the simulation would use, spelled out, so that no default of the library can differ from it.
// The config must have been resolved for linked_client(). There is no address among them.
Properties properties_of(const settings::ProducerConfig& producer);
Properties properties_of(const settings::ConsumerConfig& consumer);

// `base`, with `winners` added or replacing.
Properties overlaid(Properties base, const Properties& winners);

}  // namespace mirrorlab::live
