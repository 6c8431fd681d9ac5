#pragma once

#include <vector>

#include "testbed/check/effective.hpp"

namespace mirrorlab::check {

struct FileSetup;
struct Options;

// What the rules for spark-defaults.conf read.
struct SparkSetup {
  std::vector<Effective> effective;
};

SparkSetup read_spark(FileSetup& files, const Options& options);

}  // namespace mirrorlab::check
