#pragma once

#include "testbed/init/inputs.hpp"
#include "testbed/init/sheet.hpp"

namespace mirrorlab::init {

// One Kafka cluster of a new scenario.
struct ClusterPlan {
  std::string_view site;
  ConfigFiles files;
  std::string doubt;             // Why those may not be this cluster's.
  const Fleet* fleet = nullptr;  // Its topics, if they are known.
  const Fleet* like = nullptr;   // The cluster that it is taken to resemble.
  int brokers_needed = 0;
};

// Its keys, but for its topics. Returns how many brokers it has. Throws InputError if they would not start.
int write_cluster(Sheet& sheet, const ClusterPlan& plan, const std::optional<std::string>& version);

}  // namespace mirrorlab::init
