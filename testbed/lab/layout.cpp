#include "testbed/lab/layout.hpp"

#include "replicator/core/dealing.hpp"

namespace mirrorlab::lab {

Layout::Layout(const Scenario& scenario) : first_keys_(scenario.clusters.size()) {
  for (int cluster = 0; cluster < std::ssize(scenario.clusters); ++cluster) {
    const auto& topics = scenario.clusters[cluster].topics;
    for (int topic = 0; topic < std::ssize(topics); ++topic) {
      first_keys_[cluster].push_back(keys_);
      for (int partition = 0; partition < std::ssize(topics[topic].assignment); ++partition, ++keys_)
        places_.push_back({cluster, topic, partition});
    }
  }
  for (const Pipeline& pipeline : scenario.pipelines) {
    const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec);
    plans_.push_back(mirror != nullptr ? plan_of(scenario, *mirror)
                                       : plan_of(scenario, std::get<CdcSpec>(pipeline.spec), pipeline.workers));
  }
  is_target_.resize(keys_);
  for (const audit::PipelinePlan& plan : plans_) {
    for (const audit::LanePlan& lane : plan.lanes) is_target_[lane.target] = true;
  }
}

audit::PipelinePlan Layout::plan_of(const Scenario& scenario, const MirrorSpec& mirror) const {
  const auto& sources = scenario.clusters[mirror.from].topics;
  audit::PipelinePlan plan;
  std::vector<core::SourceTopic> topics;
  for (const TopicRoute& route : mirror.routes) {
    topics.push_back({sources[route.source].name, static_cast<int>(sources[route.source].assignment.size())});
    plan.topics.push_back(topics.back().name);
  }
  for (const auto& dealt : core::deal_partitions(topics, mirror.config.max_tasks, mirror.config.contiguous_dealing)) {
    for (const core::DealtPartition& one : dealt) {
      const TopicRoute& route = mirror.routes[one.topic];
      const settings::TopicConfig& config = sources[route.source].config;
      plan.lanes.push_back({key_of({mirror.from, route.source, one.partition}),
                            key_of({mirror.to, route.target, one.partition}), plan.tasks, one.topic, config.retention,
                            config.retention_bytes});
    }
    ++plan.tasks;
  }
  return plan;
}

audit::PipelinePlan Layout::plan_of(const Scenario& scenario, const CdcSpec& cdc, int workers) {
  audit::PipelinePlan plan{.tasks = workers};
  for (int own = 0; own < std::ssize(cdc.topics); ++own) {
    const Topic& topic = scenario.clusters[cdc.to].topics[cdc.topics[own]];
    plan.topics.push_back(topic.name);
    for (int partition = 0; partition < std::ssize(topic.assignment); ++partition)
      plan.lanes.push_back({keys_++, key_of({cdc.to, cdc.topics[own], partition}), own % workers, own});
  }
  return plan;
}

}  // namespace mirrorlab::lab
