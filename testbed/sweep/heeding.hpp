#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace mirrorlab::sweep {

// Whether a varied setting ever has an effect. Kafka only warns of a key that it does not know, and varying one would
// draw a flat line that looks like a finding.
class Heeding {
 public:
  explicit Heeding(const std::string& path) : place_("--set " + path + ": ") {}

  // Takes the warnings of a scenario in which an override sets it.
  void note(const std::vector<std::string>& warnings);

  // Throws InputError if each of those scenarios ignored it.
  void require(const Location& where) const;

 private:
  std::string place_;
  bool heeded_ = false;
  std::optional<std::string> why_not_;
};

}  // namespace mirrorlab::sweep
