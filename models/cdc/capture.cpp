#include "models/cdc/capture.hpp"

#include "models/kafka/cluster.hpp"
#include "models/pipeline/worker.hpp"

namespace mirrorlab::cdc {
namespace {

const CdcSpec& cdc_of(const Pipeline& spec) { return std::get<CdcSpec>(spec.spec); }

settings::ProducerConfig producer_for(const CdcSpec& cdc) {
  settings::ProducerConfig producer = cdc.producer;
  if (cdc.wait_on_full_queue && !producer.client.is_java()) producer.max_block = forever;
  return producer;
}

// The engine's own store: local, and so neither slow nor ever unavailable.
class Bookmarks final : public pipeline::PositionStore {
 public:
  Bookmarks(std::deque<ChangeLog>& logs, sim::Gate& gate) : logs_(logs), agenda_(gate) {}

  void catch_up(sim::Callback done) override { agenda_.after({}, std::move(done)); }
  void store(core::TaskId task, const std::vector<core::Position>& positions, Answer done) override {
    for (const core::Position& position : positions) logs_[task].save_bookmark(position.next);
    agenda_.after({}, [done = std::move(done)] { done(true); });
  }

 private:
  std::deque<ChangeLog>& logs_;
  sim::Agenda agenda_;
};

}  // namespace

Capture::Capture(models::World& world, const mirrorlab::Pipeline& spec, kafka::Cluster& target)
    : Pipeline(world, spec, target, cdc_of(spec).core, producer_for(cdc_of(spec))),
      first_key_(world.next_partition_key),
      logs_(spec.workers) {
  for (int subscription = 0; subscription < spec.workers; ++subscription) add_task(1);
  for (const int target_topic : cdc_of(spec).topics) {
    const Topic& topic = target.spec().topics[target_topic];
    const int own = add_topic(topic.name);
    first_lanes_[target_topic] = static_cast<int>(lanes().size());
    for (int number = 0; number < std::ssize(topic.assignment); ++number) {
      add_lane({world.next_partition_key++, nullptr, &target.partition(target_topic, number), own, own % spec.workers,
                own / spec.workers});
    }
  }
  changes_made_.resize(lanes().size());
}

void Capture::commit_changes(int topic, int partition, kafka::Records records) {
  const int index = first_lanes_.at(topic) + partition;
  const pipeline::Lane& lane = lanes()[index];
  records.origin = {lane.source, changes_made_[index], records.count()};
  changes_made_[index] += records.count();
  world().recorder.committed(world().now(), {lane.source, records.origin.first, records.origin, records.size,
                                             records.first_stamp, records.last_stamp});
  logs_[lane.task].append(records, records.last_stamp);
}

std::string Capture::task_name(core::TaskId task) const {
  return tasks() == 1 ? "The subscription" : "Subscription " + std::to_string(task + 1);
}

std::unique_ptr<pipeline::Reader> Capture::make_reader(core::TaskId task, pipeline::Worker& worker,
                                                       sim::Callback on_records) {
  return logs_[task].open(worker.host().gate, std::move(on_records));
}

std::unique_ptr<pipeline::PositionStore> Capture::make_store(pipeline::Worker& worker) {
  return std::make_unique<Bookmarks>(logs_, worker.host().gate);
}

void Capture::on_worker_started(pipeline::Worker& worker) { worker.start_task(worker.index()); }

}  // namespace mirrorlab::cdc
