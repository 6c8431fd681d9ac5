#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <string_view>

#include "base/units.hpp"

namespace mirrorlab::calibrate {

// The CPU time that each thread of a process has had so far.
class ThreadTimes {
 public:
  // Throws RunError if the kernel does not tell.
  explicit ThreadTimes(pid_t process);

  // Seconds since `earlier`, of the threads whose names start with `prefix`. The kernel keeps 15 letters of a name.
  [[nodiscard]] double since(const ThreadTimes& earlier, std::string_view prefix = "") const;

 private:
  struct Thread {
    std::string name;
    Duration cpu{};
  };
  std::map<std::string, Thread> threads_;  // By id.
};

}  // namespace mirrorlab::calibrate
