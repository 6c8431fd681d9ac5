#pragma once

#include <map>
#include <string>

#include "testbed/calibrate/live/trials.hpp"
#include "testbed/lab/cluster.hpp"

namespace mirrorlab::calibrate {

// Writes the trials' records. They are JSON text, since what a codec costs depends on what it is given.
class Writer {
 public:
  explicit Writer(const lab::LiveCluster& cluster);

  // Returns once the source has them all. Throws RunError if it refuses one.
  void write(const Trial& trial);

 private:
  const lab::Client& client_for(settings::Compression compression);

  const lab::LiveCluster& cluster_;
  std::string text_;  // Outlives the clients, which do not copy it.
  std::map<settings::Compression, lab::Client> clients_;
  std::size_t next_ = 0;
};

}  // namespace mirrorlab::calibrate
