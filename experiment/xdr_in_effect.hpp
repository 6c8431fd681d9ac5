#pragma once

#include "experiment/xdr_source.hpp"
#include "settings/listing.hpp"

namespace mirrorlab {

// The server's settings, and then those of each destination.
void add_xdr_listings(std::vector<settings::Listing>& listings, const std::string& pipeline, const XdrSource& source);

}  // namespace mirrorlab
