#pragma once

#include <vector>

#include "settings/aerospike/conf.hpp"
#include "settings/aerospike/statistics.hpp"
#include "testbed/check/effective.hpp"
#include "testbed/check/rule.hpp"

namespace mirrorlab::check {

namespace aerospike = settings::aerospike;

struct Options;

// What the rules for aerospike.conf and XDR's statistics read.
struct XdrSetup {
  std::vector<aerospike::Conf> confs;  // Their problems include the conflicts between lines.
  std::vector<aerospike::Statistics> statistics;
  std::vector<Effective> effective;

  // The files that switch XDR on, and are from before 5.0.
  [[nodiscard]] std::vector<const aerospike::Conf*> running() const;
  // The usable line that sets this key of the `xdr` block, in each of those that has one.
  [[nodiscard]] std::vector<const aerospike::Directive*> lines(std::string_view key) const;
  // Passes on what the reader noted.
  void report(aerospike::Flaw flaw, Findings& findings) const;
};

XdrSetup read_xdr(FileSetup& files, const Options& options);

Place place_of(const aerospike::Directive& line);

// Whether it is more than an excerpt, so that what it lacks is really missing.
bool is_whole(const aerospike::Conf& conf);

}  // namespace mirrorlab::check
