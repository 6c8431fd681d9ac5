#pragma once

#include <chrono>
#include <string>

#include "base/units.hpp"

namespace mirrorlab::cli {

// A line on standard error, if that is a terminal, once the work has taken two seconds. It is wiped at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // `share` runs from 0 to 1; `note` is ASCII.
  void show(double share, const std::string& note);

 private:
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now() + 2s;
  std::size_t drawn_ = 0;
};

}  // namespace mirrorlab::cli
