#pragma once

#include "experiment/xdr_source.hpp"
#include "experiment/xdr_stats.hpp"
#include "testbed/explain/outcome.hpp"

namespace mirrorlab::explain {

// The time that one stage held up a node that was behind, and what the node shipped meanwhile.
struct XdrStint {
  double seconds = 0;
  Count shipped = 0;
};

struct XdrNodeOutcome {
  XdrCounters counters;
  // From warmup to duration, each moment counted by the records that were waiting then.
  std::map<XdrHoldup, double> holdups;
  std::map<XdrHoldup, XdrStint> stints;  // From warmup on.
  double active_share = 0;               // Of its read threads, from warmup to duration.
  // These are over the last quarter of the loads, and a second.
  double writes = 0;  // As their master.
  double processed = 0;
  double reads = 0;
  double log_growth = 0;  // Entries that are still needed.
  bool log_is_steady = true;
  Count log_needed = 0;  // At the end of the loads.
};

// All that is known of an xdr pipeline after a run.
struct XdrOutcome {
  Outcome common;
  std::vector<XdrNodeOutcome> nodes;
  Count unwritten = 0;
  bool sheds_load = false;  // Writes met stop-writes, or their entries were lost, in the last quarter of the loads.
  bool was_down = false;    // Writes found no node then.
  bool switched_off = false;

  [[nodiscard]] bool keeps_up() const { return keeps_up_while_up() && !was_down; }
  [[nodiscard]] bool keeps_up_while_up() const;
  // The one where records waited the most, and what for.
  [[nodiscard]] int worst_node() const;
  [[nodiscard]] XdrHoldup main_holdup() const;
  // No stage held anything up, but repeats of keys were held back.
  [[nodiscard]] bool waits_in_cache() const;
  [[nodiscard]] Cause bottleneck() const;
  [[nodiscard]] Count sum(Count XdrCounters::*counter) const;
};

// The outcome's own, unless a pipeline with room for its load is behind because a node was down.
Cause xdr_bottleneck(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome);

// Whether more read threads would raise the rate of a pipeline that falls behind, or has a backlog to clear.
bool more_threads_help(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome);

// In the form of explain().
std::string explain_xdr(const Scenario& scenario, const Pipeline& pipeline, const XdrOutcome& outcome,
                        const std::vector<RunEvent>& events);

}  // namespace mirrorlab::explain
