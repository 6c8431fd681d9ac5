// Plays the kinds that run the replication core.
#include "models/cdc/capture.hpp"
#include "models/mirror/mirror.hpp"
#include "testbed/engine/observer.hpp"
#include "testbed/figures/metrics.hpp"

namespace mirrorlab::engine {
namespace {

audit::PipelinePlan plan_of(const pipeline::Pipeline& pipeline) {
  audit::PipelinePlan plan{pipeline.tasks(), pipeline.topics()};
  for (const pipeline::Lane& lane : pipeline.lanes()) {
    auto& planned = plan.lanes.emplace_back(audit::LanePlan{lane.source, lane.target->key, lane.task, lane.topic});
    if (lane.source_partition == nullptr) continue;
    planned.retention = lane.source_partition->config->retention;
    planned.retention_bytes = lane.source_partition->config->retention_bytes;
  }
  return plan;
}

// What SRM last measured, which stands still while a task is stuck.
std::optional<double> measured_lag(const pipeline::Pipeline& pipeline) {
  if (!pipeline.core_config().lag_measurement) return std::nullopt;
  Count measured = 0;
  for (int task = 0; task < pipeline.tasks(); ++task) measured += pipeline.status(task).measured_lag.value_or(0);
  return static_cast<double>(measured);
}

class CorePlayer : public Player {
 public:
  CorePlayer(Testbed& bed, std::unique_ptr<pipeline::Pipeline> model)
      : bed_(bed), model_(std::move(model)), observer_(bed, *model_, bed.audit.add_pipeline(plan_of(*model_))) {}

  void start(sim::Callback on_failure) override {
    observer_.start();
    model_->start(std::move(on_failure));
  }

  void crash(int worker) override { model_->crash(worker); }
  void shut_down(int worker) override { model_->shut_down(worker); }
  void restart(int worker) override { model_->restart(worker); }
  [[nodiscard]] sim::Host& host(int worker) const override { return model_->host(worker); }
  [[nodiscard]] bool has_settled(int worker) const override { return model_->has_settled(worker); }

  [[nodiscard]] bool has_work() const override { return model_->has_work(); }
  audit::Reading sample(bool sources_finished) override { return observer_.sample(sources_finished); }
  figures::Gauges::OfPipeline gauges() override {
    return {static_cast<double>(model_->largest_heap()), measured_lag(*model_)};
  }

  void conclude(Result& result, std::optional<audit::FaultWindow> faults) const override {
    const explain::Outcome outcome = observer_.conclude(faults);
    const Pipeline& spec = model_->spec();
    result.versions.emplace_back(spec.name, model_->producer_config().client.name());
    figures::add_pipeline(result, spec.name, model_->topics(), outcome);
    result.explanations.emplace_back(spec.name, explain::explain(bed_.scenario, spec, outcome, result.events));
  }

 protected:
  pipeline::Pipeline& model() { return *model_; }

 private:
  Testbed& bed_;
  std::unique_ptr<pipeline::Pipeline> model_;
  Observer observer_;
};

class CdcPlayer final : public CorePlayer {
 public:
  using CorePlayer::CorePlayer;

  void write(const Load& /*load*/, const LoadShare& share, const kafka::Records& records) override {
    static_cast<cdc::Capture&>(model()).commit_changes(share.topic, share.partition, records);
  }
};

}  // namespace

std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const MirrorSpec& mirror) {
  return std::make_unique<CorePlayer>(
      bed, mirror::make_mirror(bed.world, pipeline, *bed.clusters[mirror.from], *bed.clusters[mirror.to]));
}

std::unique_ptr<Player> make_player(Testbed& bed, const Pipeline& pipeline, const CdcSpec& cdc) {
  return std::make_unique<CdcPlayer>(bed, std::make_unique<cdc::Capture>(bed.world, pipeline, *bed.clusters[cdc.to]));
}

}  // namespace mirrorlab::engine
