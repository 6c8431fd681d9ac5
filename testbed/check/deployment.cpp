#include "testbed/check/deployment.hpp"

#include <variant>

#include "experiment/scenario.hpp"
#include "testbed/check/battery/staging.hpp"

namespace mirrorlab::check {

Request sized_by(const ScenarioSource& scenario, Request request) {
  const Staging staging = stage(scenario, request);
  if (!staging.scenario) return request;
  std::vector<const Pipeline*> mirrors;
  for (const int index : staging.pipelines) {
    const Pipeline& pipeline = staging.scenario->pipelines.at(index);
    if (std::holds_alternative<MirrorSpec>(pipeline.spec)) mirrors.push_back(&pipeline);
  }
  if (mirrors.size() != 1) return request;

  const Pipeline& pipeline = *mirrors.front();
  const auto& mirror = std::get<MirrorSpec>(pipeline.spec);
  std::size_t partitions = 0;
  for (const auto& route : mirror.routes) {
    partitions += staging.scenario->clusters.at(mirror.from).topics.at(route.source).assignment.size();
  }
  auto& options = request.options;
  options.workers = options.workers.value_or(std::to_string(pipeline.workers));
  options.cores = options.cores.value_or(std::to_string(pipeline.host.cores));
  options.heap = options.heap.value_or(std::to_string(pipeline.host.heap) + " B");
  options.partitions = options.partitions.value_or(std::to_string(partitions));
  return request;
}

}  // namespace mirrorlab::check
