#pragma once

#include <vector>

#include "testbed/engine/testbed.hpp"

namespace mirrorlab::engine {

// The series of a run, under Mirrorlab's names and those of the real systems' dashboards.
class Timeline {
 public:
  explicit Timeline(Testbed& bed);

  // Takes every sample, and keeps a row for each period: rates are its means, lag and RPO its peaks.
  void add(const std::vector<audit::Reading>& readings, bool last);
  [[nodiscard]] const std::vector<Series>& series() const { return series_; }

 private:
  void add_row(const std::vector<audit::Reading>& readings);
  void put(const std::string& owner, std::string_view name, double value);

  Testbed& bed_;
  Duration period_;
  Instant last_row_{-forever};
  std::vector<audit::Reading> at_last_row_;
  std::vector<audit::Reading> peaks_;
  std::vector<Series> series_;
  std::size_t column_ = 0;
};

}  // namespace mirrorlab::engine
