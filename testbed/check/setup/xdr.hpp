#pragma once

#include <vector>

#include "testbed/check/effective.hpp"

namespace mirrorlab::check {

struct FileSetup;
struct Options;

// What the rules for aerospike.conf and XDR's statistics read.
struct XdrSetup {
  std::vector<Effective> effective;
};

XdrSetup read_xdr(FileSetup& files, const Options& options);

}  // namespace mirrorlab::check
