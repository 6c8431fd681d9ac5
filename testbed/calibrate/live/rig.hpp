#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>

#include "testbed/calibrate/live/threads.hpp"
#include "testbed/calibrate/live/trials.hpp"
#include "testbed/lab/cluster.hpp"
#include "testbed/lab/worker_log.hpp"

namespace mirrorlab::calibrate {

// One cluster, whose first broker has the flows' topics and whose second has their copies.
Scenario rig_scenario(const lab::Options& options);

std::string copy_of(const Flow& flow);

// Kafka's own meters, by name and then request or topic: "RequestsPerSec Fetch". Despite their names, they are totals.
using Counts = std::map<std::string, Count>;

struct Snapshot {
  std::chrono::steady_clock::time_point at;
  Counts counts;
  ThreadTimes worker;
  ThreadTimes brokers;
};

// The brokers, and a worker that runs every flow. All throw RunError if a process or a task fails.
class Rig {
 public:
  // `bench` has the rig_scenario(). `on_wait` is called often.
  Rig(const lab::Bench& bench, const std::string& own_program, std::function<void(const std::string&)> on_wait);

  void await(const std::string& what, const std::function<bool()>& holds);
  [[nodiscard]] Counts counts();
  [[nodiscard]] Snapshot snapshot();

  [[nodiscard]] const lab::LiveCluster& cluster() const { return cluster_; }
  [[nodiscard]] lab::Member& worker() { return worker_; }

 private:
  void poll();

  const lab::Bench& bench_;
  std::function<void(const std::string&)> on_wait_;
  lab::LiveCluster cluster_;
  lab::Member worker_;
  lab::WorkerLog log_;
  std::size_t tasks_started_ = 0;
};

}  // namespace mirrorlab::calibrate
