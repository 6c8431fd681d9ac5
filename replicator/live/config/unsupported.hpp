#pragma once

#include "replicator/live/properties.hpp"
#include "settings/clients/translation.hpp"
#include "settings/mirror/parts.hpp"

// The keys of an mm2.properties that the simulation passes over, and that a real copy cannot.
namespace mirrorlab::live {

// Warns of what MirrorMaker 2 would do and the replicator does not. Throws InputError where the copy would differ.
void check_support(const settings::Parts& parts, settings::Warnings& warnings);

// The rest of a client's keys, as far as librdkafka has them and the driver can leave them to the user.
Properties unmodelled_properties(settings::ClientRole role, const settings::Assignments& given,
                                 settings::Warnings& warnings);

void warn_not_honoured(const settings::Entry& entry, std::string_view reason, settings::Warnings& warnings);

}  // namespace mirrorlab::live
