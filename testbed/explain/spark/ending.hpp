#pragma once

#include <optional>

#include "base/units.hpp"

namespace mirrorlab {
struct Scenario;
struct SparkSpec;
}  // namespace mirrorlab

// What a job faced as the loads ended. An average across a change describes a job that never ran.
namespace mirrorlab::explain::spark {

// The executors that were down then, and for how long just so many were.
struct Outage {
  int executors = 0;
  int slots = 0;
  Instant since{};
  Instant until = never;
};

// The last change in the rate of the loads that reach a job, and the records a second from then on.
struct LastStep {
  Instant at{};
  double arrivals = 0;
  double busiest = 0;  // Of a direct stream's partition, or of a receiver.
};

// Empty if the rate never changes, or if nothing arrives afterwards.
std::optional<LastStep> last_step(const Scenario& scenario, const SparkSpec& spec);

struct Ending {
  Outage outage;
  std::optional<LastStep> step;
};

}  // namespace mirrorlab::explain::spark
