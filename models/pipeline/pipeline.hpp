#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "experiment/pipeline_stats.hpp"
#include "experiment/scenario.hpp"
#include "models/clients/producer.hpp"
#include "models/pipeline/ports.hpp"

namespace mirrorlab::kafka {
class Cluster;
struct Partition;
}  // namespace mirrorlab::kafka

namespace mirrorlab::pipeline {

class Task;
class Worker;

// One partition's worth of records, from a source to a target.
struct Lane {
  PartitionKey source = 0;
  const kafka::Partition* source_partition = nullptr;  // Null for a change log.
  const kafka::Partition* target = nullptr;
  int topic = 0;  // Among the pipeline's own.
  core::TaskId task = 0;
  int producer = 0;  // Among its task's, and the lane's place among that producer's destinations.
  int destination = 0;
};

struct TaskLayout {
  int sources = 0;  // Partitions that the core tracks.
  std::vector<int> lanes;
  std::vector<std::vector<clients::Producer::Destination>> producers;
};

struct TaskStatus {
  std::optional<int> worker;  // The last to start it.
  bool failed = false;
  std::optional<Count> measured_lag;
};

// Workers that copy records into a cluster by the replication core. A kind of pipeline says where the records come
// from, where positions are kept, and who runs which task.
class Pipeline {
 public:
  Pipeline(models::World& world, const mirrorlab::Pipeline& spec, kafka::Cluster& target, const core::Config& core,
           settings::ProducerConfig producer);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  virtual ~Pipeline();

  // `on_failure` hears of each task that an error ends.
  void start(sim::Callback on_failure);

  // Each of the first two keeps the worker down until a matching restart(), and its start-up time after.
  void crash(int worker);
  void shut_down(int worker);
  void restart(int worker);
  [[nodiscard]] sim::Host& host(int worker) const { return *seats_[worker].host; }
  // Whether that worker is back and has what tasks it is going to get for now.
  [[nodiscard]] virtual bool has_settled(int worker) const {
    return seats_[worker].process && !seats_[worker].stopping;
  }

  [[nodiscard]] models::World& world() const { return world_; }
  [[nodiscard]] const mirrorlab::Pipeline& spec() const { return spec_; }
  [[nodiscard]] kafka::Cluster& target() const { return target_; }
  [[nodiscard]] const core::Config& core_config() const { return core_config_; }
  [[nodiscard]] const settings::ProducerConfig& producer_config() const { return producer_config_; }
  [[nodiscard]] const std::vector<std::string>& topics() const { return topics_; }
  [[nodiscard]] const std::vector<Lane>& lanes() const { return lanes_; }
  [[nodiscard]] int tasks() const { return static_cast<int>(layouts_.size()); }
  [[nodiscard]] const TaskLayout& layout(core::TaskId task) const { return layouts_[task]; }
  [[nodiscard]] const TaskStatus& status(core::TaskId task) const { return statuses_[task]; }
  [[nodiscard]] PipelineStats& stats() { return stats_; }
  [[nodiscard]] const PipelineStats& stats() const { return stats_; }
  [[nodiscard]] Bytes largest_heap() const;

  // The records that wait in a task or its sockets, by what holds them up.
  void for_each_holdup(core::TaskId task, const std::function<void(Holdup, Count)>& visit) const;
  [[nodiscard]] bool has_work() const;
  // Every record that can still reach the target.
  void for_each_outstanding(const std::function<void(int lane, const Origin&)>& visit) const;

  // For its workers and tasks.
  [[nodiscard]] virtual std::string task_name(core::TaskId task) const = 0;
  [[nodiscard]] virtual int lane_of(core::TaskId task, const kafka::Piece& piece) const = 0;
  virtual std::unique_ptr<Reader> make_reader(core::TaskId task, Worker& worker, sim::Callback on_records) = 0;
  virtual std::unique_ptr<PositionStore> make_store(Worker& worker) = 0;
  void task_started(core::TaskId task, const Worker& worker);
  void task_failed(core::TaskId task, const Worker& worker, const std::string& error, Budget spent);
  void task_stopping(core::TaskId task, const Worker& worker);
  void task_closing(core::TaskId task, const Worker& worker);
  void task_stopped(core::TaskId task, Worker& worker);
  void lag_measured(core::TaskId task, Count records) { statuses_[task].measured_lag = records; }
  void out_of_memory(Worker& worker);

 protected:
  int add_topic(std::string name);
  core::TaskId add_task(int sources);
  // Lanes with the same `producer` share one.
  void add_lane(Lane lane);
  // Workers hold on to what the derived class owns, so its destructor ends them first.
  void end_workers();

  virtual void on_worker_started(Worker& worker) = 0;
  virtual void on_worker_stopping(Worker& /*worker*/) {}
  // It may be told twice, the second time not `cleanly`.
  virtual void on_worker_ended(Worker& /*worker*/, bool /*cleanly*/) {}
  virtual void on_out_of_memory(int /*worker*/) {}
  virtual void on_task_stopped(core::TaskId /*task*/, Worker& /*worker*/) {}
  // What a task that started now would read.
  [[nodiscard]] virtual Count uncommitted(core::TaskId task) const = 0;
  virtual void for_each_uncommitted(core::TaskId task, const VisitPiece& visit) const = 0;

 private:
  using Failures = std::list<Failure>;

  struct Seat {
    sim::Host* host = nullptr;
    std::unique_ptr<Worker> process;
    int lives = 0;
    int kept_down = 0;
    bool stopping = false;
    Instant is_up_at;
    std::map<core::TaskId, Failures::iterator> unreported;
  };

  [[nodiscard]] bool is_connect() const;
  [[nodiscard]] Duration start_up_time(int worker) const;
  void relaunch(int worker);
  void launch(int worker);
  void finish_shutdown(Worker& worker);
  void exit(int worker, bool cleanly);
  void mark_failed(core::TaskId task, const Worker& worker, bool failed);
  Failures::iterator count_failure(const Failure& failure, int tasks);
  void report_failure(const Worker& worker, const Failure& failure);
  [[nodiscard]] const Task* running(core::TaskId task) const;
  // The records that a task has yet to send or to hear back about.
  [[nodiscard]] Count backlog(core::TaskId task) const;

  models::World& world_;
  const mirrorlab::Pipeline& spec_;
  kafka::Cluster& target_;
  core::Config core_config_;
  settings::ProducerConfig producer_config_;
  std::vector<std::string> topics_;
  std::vector<Lane> lanes_;
  std::vector<TaskLayout> layouts_;
  std::vector<TaskStatus> statuses_;
  PipelineStats stats_;
  Failures failures_;  // In order. Any that is still unreported may be withdrawn.
  sim::Callback on_failure_;
  std::vector<Seat> seats_;
  sim::Agenda agenda_;
};

}  // namespace mirrorlab::pipeline
