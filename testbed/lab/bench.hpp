#pragma once

#include "experiment/scenario.hpp"
#include "testbed/lab/journal.hpp"
#include "testbed/lab/kafka_jars.hpp"
#include "testbed/lab/network.hpp"
#include "testbed/lab/options.hpp"

namespace mirrorlab::lab {

// What every part of a live run stands on.
struct Bench {
  const Scenario& scenario;
  const Options& options;
  const Sandbox& sandbox;
  Network& network;
  KafkaJars* jars;  // Null if no JVM is to run.
  Journal& journal;
};

}  // namespace mirrorlab::lab
