#pragma once

#include <string_view>

#include "settings/spark/config.hpp"
#include "settings/spark/values.hpp"

namespace mirrorlab::settings::spark {

// Checks the JVM options of the driver and the executors, and returns the collector that the executors really get.
Collector read_jvm_options(const Values& values, int jdk, Problems& problems);

}  // namespace mirrorlab::settings::spark
