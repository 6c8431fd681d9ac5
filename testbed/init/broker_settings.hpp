#pragma once

#include "replicator/live/client.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::init {

struct BrokerSettings {
  std::vector<std::string> keys;  // All that it knows.
  settings::Entries changed;      // Those that are not at their default. A broker never gives a secret's value.
};

// Throws RunError if the broker refuses, or does not answer in time.
BrokerSettings describe_broker(const live::Client& client, int id, Duration timeout);

}  // namespace mirrorlab::init
