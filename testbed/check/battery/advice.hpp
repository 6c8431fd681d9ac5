#pragma once

#include "testbed/check/battery/staging.hpp"
#include "testbed/check/battery/trials.hpp"

namespace mirrorlab::check {

struct Advice {
  Location where;  // The line at fault, or else one of the user's files.
  std::string key;
  std::string reason;
  std::string fix;  // It ends with the command that runs the trial again.
};

// Why the trial did the harm that `code` stands for, and what to change.
Advice advice_for(const Staging& staging, const Pipeline& pipeline, std::string_view code, const Trial& trial);

// Why the trial left partitions that could not be written to.
Advice advice_for(const Staging& staging, const Cluster& cluster, const Trial& trial);

}  // namespace mirrorlab::check
