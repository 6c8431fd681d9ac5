#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "models/clients/channel.hpp"
#include "models/pipeline/commits.hpp"
#include "models/pipeline/heap.hpp"
#include "models/pipeline/ports.hpp"
#include "replicator/core/worker.hpp"

namespace mirrorlab::kafka {
class Cluster;
}

namespace mirrorlab::pipeline {

class Pipeline;
class Task;

// One life of a worker's process: the simulation's driver of the replication core.
class Worker {
 public:
  Worker(Pipeline& pipeline, int index, sim::Host& host, int life);
  ~Worker();

  void start_task(core::TaskId task);
  void stop_task(core::TaskId task);
  void stop_all_tasks();
  // `then` is to end the process.
  void await_commits(Duration patience, const sim::Callback& then) { commits_.await(patience, then); }
  // Those that were started and have not finished stopping, failed ones included.
  [[nodiscard]] const std::set<core::TaskId>& assigned() const { return assigned_; }
  [[nodiscard]] const Task* task(core::TaskId task) const;

  [[nodiscard]] Pipeline& pipeline() const { return pipeline_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] std::string name() const;
  [[nodiscard]] sim::Host& host() const { return host_; }
  // How long it had run at time 0.
  [[nodiscard]] Duration head_start() const { return head_start_; }
  [[nodiscard]] Heap& heap() { return heap_; }
  [[nodiscard]] PositionStore& store() const { return *store_; }
  // Where a new client of this worker runs.
  clients::Placement place(const kafka::Cluster& cluster, const std::string& role);
  // The same for a client of the worker itself, to its target.
  clients::Placement place_own(const std::string& role);

  void post(core::Event event);
  void task_closed(core::TaskId task);

 private:
  struct Performer;
  void dispatch();
  Duration draw_phase();

  Pipeline& pipeline_;
  int index_;
  sim::Host& host_;
  int life_;
  Random random_;
  Duration head_start_;
  std::map<std::string, int> clients_made_;
  core::Worker core_;
  std::vector<core::Event> events_;
  std::vector<core::Action> actions_;
  bool dispatching_ = false;
  Heap heap_;
  std::unique_ptr<PositionStore> store_;
  std::set<core::TaskId> assigned_;
  std::map<core::TaskId, std::unique_ptr<Task>> tasks_;
  sim::Timer deadline_timer_;
  sim::Agenda agenda_;
  Commits commits_;
};

}  // namespace mirrorlab::pipeline
