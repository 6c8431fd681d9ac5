#pragma once

#include "settings/formats/connect_mirror.hpp"

// What can go wrong only where a mirror's connector and its workers are configured apart.
namespace mirrorlab::settings {

struct ConnectFault {
  enum class Kind { halted, no_source_alias, override_refused, transform_untyped, converter, misdirected, standalone };

  Kind kind{};
  bool stops_it = false;  // The connector copies nothing.
  std::string key;
  Diagnostic diagnostic;
};

// Never throws, and takes a placeholder for a sound value.
std::vector<ConnectFault> faults_of(const ConnectFlow& flow, const Parts& parts, Version version);

}  // namespace mirrorlab::settings
