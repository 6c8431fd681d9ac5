#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "settings/values.hpp"

// Between the Java client's keys and librdkafka's.
namespace mirrorlab::settings {

enum class ClientRole { producer, consumer };

const Catalogue& java_keys(ClientRole role);
const Catalogue& librdkafka_keys(ClientRole role);

// The other family's key for the same job, with a word on its unit where that differs.
std::optional<std::string> librdkafka_name(ClientRole role, std::string_view java_key);
std::optional<std::string> java_name(ClientRole role, std::string_view librdkafka_key);

// Rewrites the Java keys among these for librdkafka, and drops those that it has nothing for. A name that both
// families use means what it does in Java.
Assignments to_librdkafka(ClientRole role, Version version, const Assignments& assignments, Remarks remarks);

}  // namespace mirrorlab::settings
