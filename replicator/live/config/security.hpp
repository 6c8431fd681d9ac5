#pragma once

#include <map>
#include <string>
#include <string_view>

#include "replicator/live/properties.hpp"
#include "settings/setting.hpp"

namespace mirrorlab::live {

// One client's address and security settings, by their plain names.
using AccessKeys = std::map<std::string, settings::Entry>;

// In Java's spelling or in librdkafka's.
bool is_access_key(std::string_view key);

// Warns of each key that cannot be honoured, and throws InputError where the client would have to go without a
// credential or a check. No message quotes a secret.
Properties translate_access(const AccessKeys& keys, settings::Warnings& warnings);

}  // namespace mirrorlab::live
