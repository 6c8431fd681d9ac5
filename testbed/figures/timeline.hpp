#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <vector>

#include "experiment/scenario.hpp"
#include "testbed/audit/audit.hpp"

namespace mirrorlab::figures {

// What a backend shows beside the audit's readings, by pipeline and by cluster. NaN is what it cannot measure.
struct Gauges {
  struct OfPipeline {
    double memory = NAN;
    std::optional<double> measured_lag;                      // Of a mirror that measures its own.
    std::vector<std::pair<std::string_view, double>> added;  // Its kind's series: the same names in every row.
  };
  struct OfCluster {
    double under_replicated = NAN;
    double under_min_isr = NAN;
    double offline = NAN;
    double smallest_isr = NAN;
  };
  std::vector<OfPipeline> pipelines;
  std::vector<OfCluster> clusters;
};

// The series of a run, under Mirrorlab's names and those of the real systems' dashboards.
class Timeline {
 public:
  Timeline(const Scenario& scenario, std::function<Gauges(Instant)> gauges);

  // Takes every sample, and keeps a row for each period: rates are its means, lag and RPO its peaks.
  void add(Instant now, const std::vector<audit::Reading>& readings, bool last);
  [[nodiscard]] const std::vector<Series>& series() const { return series_; }

 private:
  void add_row(Instant now, const std::vector<audit::Reading>& readings);
  void put(const std::string& owner, std::string_view name, double value);

  const Scenario& scenario_;
  std::function<Gauges(Instant)> gauges_;
  Duration period_;
  Instant last_row_{-forever};
  std::vector<audit::Reading> at_last_row_;
  std::vector<audit::Reading> peaks_;
  std::vector<Series> series_;
  std::size_t column_ = 0;
};

}  // namespace mirrorlab::figures
