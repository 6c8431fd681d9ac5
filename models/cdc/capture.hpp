#pragma once

#include <deque>
#include <map>
#include <vector>

#include "models/cdc/change_log.hpp"
#include "models/pipeline/pipeline.hpp"

namespace mirrorlab::cdc {

// Change data capture into Kafka, as IBM's engine does it. Each worker is one subscription, with a producer a topic.
class Capture final : public pipeline::Pipeline {
 public:
  Capture(models::World& world, const mirrorlab::Pipeline& spec, kafka::Cluster& target);
  ~Capture() override { end_workers(); }

  // The source commits these changes, bound for that partition, at the times that they are stamped with.
  void commit_changes(int topic, int partition, kafka::Records records);

  [[nodiscard]] std::string task_name(core::TaskId task) const override;
  [[nodiscard]] int lane_of(core::TaskId /*task*/, const kafka::Piece& piece) const override {
    return piece.records.origin.stream - first_key_;
  }
  std::unique_ptr<pipeline::Reader> make_reader(core::TaskId task, pipeline::Worker& worker,
                                                sim::Callback on_records) override;
  std::unique_ptr<pipeline::PositionStore> make_store(pipeline::Worker& worker) override;

 private:
  void on_worker_started(pipeline::Worker& worker) override;
  [[nodiscard]] Count uncommitted(core::TaskId task) const override {
    return logs_[task].end() - logs_[task].bookmark();
  }
  void for_each_uncommitted(core::TaskId task, const pipeline::VisitPiece& visit) const override {
    logs_[task].for_each(logs_[task].bookmark(), visit);
  }

  PartitionKey first_key_;
  std::deque<ChangeLog> logs_;       // By subscription.
  std::map<int, int> first_lanes_;   // By the target's topic.
  std::vector<Count> changes_made_;  // By lane.
};

}  // namespace mirrorlab::cdc
