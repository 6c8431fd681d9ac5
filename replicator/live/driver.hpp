#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "replicator/core/config.hpp"
#include "replicator/live/news.hpp"
#include "replicator/live/position_store.hpp"
#include "replicator/live/properties.hpp"
#include "replicator/live/source.hpp"

namespace mirrorlab::live {

struct Destination {
  std::string topic;
  int partition = 0;
};

struct TaskPlan {
  int source_partitions = 1;  // Numbered from 0.
  std::vector<Destination> destinations;
  std::shared_ptr<PositionStore> store;
  // Called on the task's thread at each start and restart, with what the store has just loaded.
  std::function<std::unique_ptr<Source>(const std::vector<core::Position>& committed, Wake wake)> open_source;
};

struct DriverConfig {
  core::Config core;
  Properties producer;            // With bootstrap.servers.
  bool producer_a_topic = false;  // Else one a task.
  bool wait_for_room = true;      // Else a full queue fails the record.
};

struct Totals {
  Count records = 0;  // That the target has acknowledged.
  Bytes bytes = 0;
  Count unconfirmed = 0;      // Read from the source, and not answered yet.
  Count batches_retried = 0;  // Exact whenever the producers are empty; in between it can trail.
  Count failures = 0;
  int tasks = 0;
  int tasks_failed = 0;  // Now.
};

// Runs the replication core in real time, with a thread and real producers for each task. One thread at a time may
// call it.
class Driver {
 public:
  // The listener hears task_started, task_failed, records_skipped, commit and notice.
  Driver(DriverConfig config, Listener listener);
  ~Driver();  // Stops.

  void start(core::TaskId task, TaskPlan plan);

  // Lets every task flush and commit, for at most the shutdown timeout, and returns when all are gone. Tasks can then
  // be started anew.
  void stop();

  [[nodiscard]] Totals totals() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace mirrorlab::live
