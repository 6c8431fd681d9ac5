#pragma once

#include <vector>

#include "testbed/check/effective.hpp"

namespace mirrorlab::check {

struct FileSetup;
struct Options;

struct KafkaSetup {
  std::vector<Effective> effective;
};

KafkaSetup read_kafka(FileSetup& files, const Options& options);

}  // namespace mirrorlab::check
