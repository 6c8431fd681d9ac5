#pragma once

#include <cmath>

#include "testbed/explain/xdr_outcome.hpp"

namespace mirrorlab::explain {

// The most that one stage lets a node ship, by arithmetic. The run's own accounts say which stage held it.
struct XdrCeiling {
  XdrHoldup stage;
  double rate = INFINITY;  // Records a second.
  std::string reason;      // A sentence.
  std::string remedy;      // A sentence, which ends in a colon if a setting follows.
  std::string setting;     // As explain() shows one, or empty.
};

struct XdrCeilings {
  double needed = 0;  // Records a second that the worst node must ship, once repeats of hot keys are dropped.
  Count threads_needed = 0;
  std::vector<XdrCeiling> stages;

  [[nodiscard]] const XdrCeiling* find(XdrHoldup stage) const;
  [[nodiscard]] const XdrCeiling& of_threads() const { return stages.front(); }
  [[nodiscard]] const XdrCeiling& lowest_but_threads() const;
};

XdrCeilings ceilings_of(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome);

// "40,000 records/s".
std::string format_records(double a_second);

}  // namespace mirrorlab::explain
