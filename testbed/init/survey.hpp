#pragma once

#include "testbed/init/fleet.hpp"
#include "testbed/init/init.hpp"

namespace mirrorlab::init {

// Asks the cluster at `request.bootstrap` for its topics, settings and end offsets, and reads a few of its newest
// records for their size. It creates nothing, writes nothing and joins no group. Throws InputError or RunError.
Fleet survey(const Request& request, const Progress& progress, settings::Warnings& warnings);

}  // namespace mirrorlab::init
