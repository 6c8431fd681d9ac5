#pragma once

#include <deque>

#include "models/xdr/cluster.hpp"
#include "testbed/audit/trend.hpp"
#include "testbed/explain/xdr_outcome.hpp"

namespace mirrorlab::engine {

// Watches the nodes of an xdr pipeline through a run, as asinfo would.
class XdrObserver {
 public:
  using Readings = std::vector<std::pair<std::string_view, double>>;

  XdrObserver(models::World& world, const Scenario& scenario, const Pipeline& pipeline, xdr::Cluster& cluster);

  // Ten times a second.
  void sample();
  // Under Aerospike's names, since the last call.
  [[nodiscard]] Readings take_row();
  // The same, over the run.
  [[nodiscard]] Fields metrics() const;
  [[nodiscard]] double cpu_peak() const { return cpu_peak_; }
  // All but `common`.
  [[nodiscard]] explain::XdrOutcome outcome() const;

 private:
  struct Moment {
    Duration cpu{};
    Count shipped = 0;
  };
  // A node's counters at some time.
  struct Mark {
    Instant at;
    XdrCounters counters;
  };
  struct Watch {
    std::deque<Moment> last_second;
    Mark warmup;
    Mark last_quarter;
    Mark loads_end;
    Mark last_row;
    Mark last_sample;
    audit::LineFit log_needed;
    Count least_needed = INT64_MAX;  // Towards the end of the last quarter, and the most towards its start.
    Count most_needed = 0;
    std::map<XdrHoldup, double> holdups;
    std::map<XdrHoldup, explain::XdrStint> stints;
  };

  void charge_holdups();
  void follow(Watch& watch, xdr::Node& node, const XdrGauges& gauges);
  [[nodiscard]] double active_share(const Mark& from, const Mark& to) const;
  [[nodiscard]] Count shed() const;

  models::World& world_;
  const Scenario& scenario_;
  const XdrSource& source_;
  xdr::Cluster& cluster_;
  audit::Window window_;
  Random random_;
  std::vector<Watch> watches_;
  Readings peaks_;
  Readings row_peaks_;
  double cpu_peak_ = 0;
  double row_cpu_ = 0;
  double throughput_peak_ = 0;
  Count shed_before_ = 0;  // By the start of the last quarter, and by its end.
  Count shed_after_ = 0;
  Count no_node_before_ = 0;
  Count no_node_after_ = 0;
  sim::Timer holdup_timer_;
};

}  // namespace mirrorlab::engine
