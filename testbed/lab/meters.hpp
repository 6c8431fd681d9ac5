#pragma once

#include <vector>

#include "testbed/lab/member.hpp"

namespace mirrorlab::lab {

// What the lab's processes and the whole machine spend while the clock runs.
class Meters {
 public:
  explicit Meters(std::vector<Member*> members);

  void poll(Instant now);

  // Adds the table lab.processes, and a warning if the machine was too busy for the timings to be trusted.
  void add_to(Result& result);

 private:
  struct Ticks {
    Count all = 0;
    Count idle = 0;
  };
  static Ticks machine_ticks();

  std::vector<Member*> members_;
  std::vector<Duration> cpu_at_start_;
  Ticks ticks_;
  Count seconds_ = 0;
  Count busy_seconds_ = 0;
};

}  // namespace mirrorlab::lab
