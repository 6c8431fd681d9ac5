#pragma once

#include <string>
#include <vector>

#include "testbed/lab/member.hpp"

namespace mirrorlab::lab {

// What the lab's processes and the whole machine spend while the clock runs.
class Meters {
 public:
  explicit Meters(std::vector<Member*> members, std::string stat_file = "/proc/stat");

  void poll(Instant now);

  // Adds the table lab.processes, and a warning if the machine was too busy for the timings to be trusted.
  void add_to(Result& result);

 private:
  struct Ticks {
    Count all = 0;
    Count idle = 0;
    Count stolen = 0;  // By the host of a virtual machine.
  };
  [[nodiscard]] Ticks machine_ticks() const;

  std::vector<Member*> members_;
  std::vector<Duration> cpu_at_start_;
  std::string stat_file_;
  Ticks ticks_at_start_;
  Ticks ticks_;
  Count seconds_ = 0;
  Count busy_seconds_ = 0;
};

}  // namespace mirrorlab::lab
