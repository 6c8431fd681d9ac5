#pragma once

#include "settings/mirror/routing.hpp"
#include "settings/values.hpp"

namespace mirrorlab::settings {

// What each part of one flow is given, from the file and the scenario.
struct Parts {
  Assignments consumer;
  Assignments producer;
  Assignments worker;  // With the keys that only its own clients know.
  Assignments connector;

  Assignments& operator[](MirrorPart part);
};

// Warns of each entry that does not do for this flow what it seems to.
Parts share_out(const MirrorInput& input, const Router& router, Remarks remarks);

// Throws if the input's client is older than MirrorMaker 2.
void require_mirror_maker(const MirrorInput& input);

// The flow that runs on these parts, whichever format they came from.
MirrorConfig configure_flow(const MirrorInput& input, const Flow& flow, const Parts& parts, Remarks remarks);

Remark remark_on_miss(const Route& route, const Entry& entry, std::string fix);

// The last of these with that key, if any.
const Assignment* winner(const Assignments& assignments, std::string_view key);

}  // namespace mirrorlab::settings
