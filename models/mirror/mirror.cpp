#include "models/mirror/mirror.hpp"

#include "models/kafka/cluster.hpp"
#include "models/mirror/group.hpp"
#include "models/mirror/offsets_topic.hpp"
#include "models/mirror/strimzi_operator.hpp"
#include "models/mirror/topic_reader.hpp"
#include "replicator/core/dealing.hpp"
#include "settings/formats/placement.hpp"

namespace mirrorlab::mirror {
namespace {

using pipeline::Worker;

settings::ProducerConfig never_refusing(settings::ProducerConfig producer) {
  // A mirror on librdkafka meets a full queue by waiting, as Connect does.
  if (!producer.client.is_java()) producer.max_block = forever;
  return producer;
}

core::Config core_of(const settings::MirrorConfig& config) {
  core::Config core = config.core;
  core.outlives_cancellation =
      config.producer.client.is_java() && core.commit_style != core::CommitStyle::all_or_nothing;
  core.commits_after_aborted_send = config.producer.client.version < Version{3, 4, 1};
  core.oversleeps_write = config.producer.client.is_java();
  return core;
}

class Mirror final : public pipeline::Pipeline {
 public:
  Mirror(models::World& world, const mirrorlab::Pipeline& spec, const MirrorSpec& mirror, kafka::Cluster& source,
         kafka::Cluster& target)
      : Pipeline(world, spec, target, core_of(mirror.config), never_refusing(mirror.config.producer)),
        mirror_(mirror),
        source_(source),
        assignment_(assign(lay_out())),
        offsets_(*this, mirror) {
    if (settings::connector_syntax(mirror.config) == settings::Syntax::yaml)
      operator_.emplace(*this, settings::auto_restart_of(mirror.config));
  }
  ~Mirror() override { end_workers(); }

  [[nodiscard]] bool has_settled(int worker) const override {
    return Pipeline::has_settled(worker) && assignment_->is_stable();
  }
  [[nodiscard]] std::string task_name(core::TaskId task) const override {
    return task == core::heartbeat_task ? "The heartbeat task" : "Task " + std::to_string(task);
  }
  [[nodiscard]] int lane_of(core::TaskId task, const kafka::Piece& piece) const override {
    return layout(task).lanes[piece.source];
  }

  std::unique_ptr<pipeline::Reader> make_reader(core::TaskId task, Worker& worker, sim::Callback on_records) override {
    std::vector<Cursor> start;
    for (const int lane : layout(task).lanes) start.push_back(last_commit(lane));
    return std::make_unique<TopicReader>(worker, source_, mirror_.config.consumer, task, start, std::move(on_records));
  }
  std::unique_ptr<pipeline::PositionStore> make_store(Worker& worker) override { return offsets_.connect(worker); }

 private:
  // Returns the number of tasks.
  int lay_out() {
    std::vector<core::SourceTopic> topics;
    for (const TopicRoute& route : mirror_.routes) {
      const Topic& topic = source_.spec().topics[route.source];
      topics.push_back({topic.name, static_cast<int>(topic.assignment.size())});
      add_topic(topic.name);
    }
    for (const auto& dealt :
         core::deal_partitions(topics, mirror_.config.max_tasks, mirror_.config.contiguous_dealing)) {
      const core::TaskId task = add_task(static_cast<int>(dealt.size()));
      for (const core::DealtPartition& one : dealt) {
        const TopicRoute& route = mirror_.routes[one.topic];
        const kafka::Partition& from = source_.partition(route.source, one.partition);
        add_lane({from.key, &from, &target().partition(route.target, one.partition), one.topic, task});
      }
    }
    return tasks();
  }

  [[nodiscard]] std::unique_ptr<Assignment> assign(int tasks) const {
    if (!producer_config().client.is_java()) return std::make_unique<FixedShares>(spec().workers, tasks);
    return std::make_unique<Group>(target(), mirror_.config, spec().name, tasks);
  }

  [[nodiscard]] Cursor last_commit(int lane) const {
    return {lanes()[lane].source_partition, offsets_.committed(lane)};
  }

  void on_worker_started(Worker& worker) override {
    if (operator_) operator_->worker_started(worker);
    assignment_->join(worker);
  }
  void on_out_of_memory(int worker) override {
    if (operator_ && !core_config().restart_after) operator_->worker_ran_out_of_heap(worker);
  }
  void on_worker_stopping(Worker& worker) override { assignment_->begin_leaving(worker); }
  void on_worker_ended(Worker& worker, bool cleanly) override {
    if (operator_) operator_->worker_ended(worker);
    assignment_->end(worker, cleanly);
  }
  void on_task_stopped(core::TaskId task, Worker& worker) override { assignment_->task_stopped(task, worker); }

  [[nodiscard]] Count uncommitted(core::TaskId task) const override {
    Count records = 0;
    for (const int lane : layout(task).lanes) records += last_commit(lane).remaining();
    return records;
  }
  void for_each_uncommitted(core::TaskId task, const pipeline::VisitPiece& visit) const override {
    int source = 0;
    for (const int lane : layout(task).lanes) last_commit(lane).for_each_remaining(source++, visit);
  }

  const MirrorSpec& mirror_;
  kafka::Cluster& source_;
  std::unique_ptr<Assignment> assignment_;
  OffsetsTopic offsets_;
  std::optional<StrimziOperator> operator_;
};

}  // namespace

std::unique_ptr<pipeline::Pipeline> make_mirror(models::World& world, const Pipeline& spec, kafka::Cluster& source,
                                                kafka::Cluster& target) {
  return std::make_unique<Mirror>(world, spec, std::get<MirrorSpec>(spec.spec), source, target);
}

}  // namespace mirrorlab::mirror
