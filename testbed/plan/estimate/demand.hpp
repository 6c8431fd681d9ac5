#pragma once

#include <span>
#include <string>

#include "experiment/diagnosis.hpp"
#include "testbed/plan/estimate/layout.hpp"

// The time for which one record of each lane occupies each resource.
namespace mirrorlab::plan {

enum class Part {
  task_thread,
  producer_thread,
  fetches,
  sends,
  producer_buffer,
  worker_cores,
  worker_nic,
  heap,
  link,
  broker_cores,
  broker_nic,
  disk,
  fetcher,
};

struct Resource {
  Part part{};
  Cause cause{};
  int owner = 0;   // A task, pipeline, link or cluster, as the part requires.
  int member = 0;  // A worker or broker.
};

struct Charge {
  int resource = 0;
  int lane = 0;
  double seconds = 0;
  Stage stage = Stage::task;
};

struct Demand {
  std::vector<Resource> resources;
  std::vector<Charge> charges;

  int add(const Resource& resource) {
    resources.push_back(resource);
    return static_cast<int>(resources.size()) - 1;
  }
  void charge(int resource, int lane, double seconds, Stage stage) {
    if (seconds > 0) charges.push_back({resource, lane, seconds, stage});
  }
};

// Demand is linear only near one state, since the partitions of a connection share its round trips.
struct State {
  std::vector<double> rates;               // By lane, in records a second.
  std::vector<std::optional<Stage>> held;  // By task: where it is held up, if it falls behind.
};

State when_all_gets_through(const Layout& layout);

Demand demand_of(const Scenario& scenario, const Layout& layout, const State& state);

// By pipeline and worker.
std::vector<std::vector<double>> live_heaps(const Scenario& scenario, const Layout& layout, const State& state);
double heap_limit(const Pipeline& pipeline, const Task& task);

// The time of a task's own thread.
double work_on_record(const Pipeline& pipeline, const Task& task, const Lane& lane);

std::string describe(const Resource& resource, const Scenario& scenario, const Layout& layout);

}  // namespace mirrorlab::plan
