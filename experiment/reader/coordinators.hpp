#pragma once

#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {

// Gives each target of a MirrorMaker 2 its topic for groups, and the workers' idle topics. The faults must have been
// read.
void place_coordinators(Reading& reading);

}  // namespace mirrorlab::reader
