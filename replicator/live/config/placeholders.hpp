#pragma once

#include "settings/setting.hpp"

namespace mirrorlab::live {

// Replaces each ${provider:path:key} as Kafka's file, directory and environment providers would. Kafka leaves one
// that it cannot resolve as it stands; this throws InputError, and never quotes a value.
settings::Entries expand_placeholders(settings::Entries file);

}  // namespace mirrorlab::live
