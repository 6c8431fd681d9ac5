#pragma once

#include "testbed/plan/estimate/demand.hpp"

// The limits that come from moving only so much a round trip.
namespace mirrorlab::plan {

// The way from one host to another.
struct Way {
  double rtt = 0;
  BytesPerSecond bandwidth = 0;  // Of its narrowest part.
  double window = 0;
  Cause narrow = Cause::nic;
  Cause windowed = Cause::socket_window;
  const Link* link = nullptr;
  BytesPerSecond link_bandwidth = 0;
};

Way way_from_source(const Scenario& scenario, const Task& task);
Way way_to_target(const Scenario& scenario, const Task& task, int cluster);

void charge_fetches(Demand& demand, const Scenario& scenario, const Layout& layout, const State& state, int task);
void charge_sends(Demand& demand, const Scenario& scenario, const Layout& layout, const State& state, int task);
void charge_followers(Demand& demand, const Scenario& scenario, const Layout& layout);

// The most records of one partition that a fetch brings.
double fetched_at_once(const Lane& lane, const settings::ConsumerConfig& consumer);

}  // namespace mirrorlab::plan
