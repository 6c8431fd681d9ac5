#include "testbed/lab/worker_commands.hpp"

#include <fmt/core.h>

#include "replicator/live/properties.hpp"
#include "testbed/lab/change_log.hpp"

namespace mirrorlab::lab {
namespace {

Path program_beside_this(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

// Other workers may be reading the file, and it would come out the same.
Path write_config(const Bench& bench, const Pipeline& pipeline, const Properties& properties) {
  Path file = bench.sandbox.folder() / (pipeline.name + ".properties");
  if (!std::filesystem::exists(file)) write_file(file, properties_text(properties));
  return file;
}

Words mirror_command(const Bench& bench, const std::deque<LiveCluster>& clusters, const Pipeline& pipeline,
                     int worker) {
  const auto& mirror = std::get<MirrorSpec>(pipeline.spec);
  const settings::MirrorConfig& config = mirror.config;
  Properties properties = mirror_properties(
      bench.scenario, mirror,
      {clusters[mirror.from].address(), clusters[mirror.to].address(), bench.network.address_of(pipeline.site)});
  if (!bench.options.bootstrap.empty()) confine_mirror(bench.scenario, mirror, properties);
  const Path file = write_config(bench, pipeline, properties);
  if (bench.options.replicator == Replicator::java) {
    return bench.jars->java("org.apache.kafka.connect.mirror.MirrorMaker", pipeline.host.heap,
                            {file, "--clusters", config.target_alias});
  }
  Words command{program_beside_this("mirrorlab"),
                "replicate",
                file,
                "--json",
                "--report-every=1s",
                fmt::format("--worker={}/{}", worker + 1, pipeline.workers),
                fmt::format("--flow={}->{}", config.source_alias, config.target_alias)};
  if (config.core.restart_after)
    command.push_back(fmt::format("--restart-after={}us", *config.core.restart_after / 1us));
  return command;
}

Words subscription_command(const Bench& bench, const std::deque<LiveCluster>& clusters, int index, int worker) {
  const Pipeline& pipeline = bench.scenario.pipelines[index];
  const auto& cdc = std::get<CdcSpec>(pipeline.spec);
  const bool in_java = bench.options.replicator == Replicator::java;
  Properties properties = in_java ? harmless(cdc.entries) : live::properties_of(cdc.producer);
  properties["bootstrap.servers"] = clusters[cdc.to].address();
  Words arguments{
      write_config(bench, pipeline, properties),          change_log_of(bench.sandbox.folder(), index, worker),
      bookmark_of(bench.sandbox.folder(), index, worker), std::to_string(worker),
      std::to_string(cdc.core.commit_interval / 1ms),     std::to_string(cdc.core.restart_after.value_or(-1ms) / 1ms)};
  for (std::size_t own = worker; own < cdc.topics.size(); own += pipeline.workers) {
    const Topic& topic = clusters[cdc.to].spec().topics[cdc.topics[own]];
    arguments.push_back(fmt::format("{}:{}", topic.name, topic.assignment.size()));
  }
  if (in_java) return bench.jars->java("Subscription", pipeline.host.heap, arguments);
  arguments.insert(arguments.begin(),
                   {program_beside_this("mirrorlab-subscription"), cdc.wait_on_full_queue ? "wait" : "fail"});
  return arguments;
}

}  // namespace

Words worker_command(const Bench& bench, const std::deque<LiveCluster>& clusters, int pipeline, int worker) {
  const Pipeline& spec = bench.scenario.pipelines[pipeline];
  return std::holds_alternative<MirrorSpec>(spec.spec) ? mirror_command(bench, clusters, spec, worker)
                                                       : subscription_command(bench, clusters, pipeline, worker);
}

}  // namespace mirrorlab::lab
