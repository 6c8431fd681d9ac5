#include "testbed/lab/lab.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "experiment/kinds.hpp"
#include "experiment/override_path.hpp"
#include "replicator/live/properties.hpp"
#include "testbed/lab/refusals.hpp"
#include "testbed/lab/run.hpp"

namespace mirrorlab::lab {
namespace {

Scenario read_for_lab(ScenarioSource& source) {
  Scenario scenario = read_scenario(source);
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (producer_of(pipeline) != nullptr) continue;
    throw InputError({scenario.name},
                     fmt::format("the lab cannot run '{}', whose kind is {}", pipeline.name, kind_of(pipeline)),
                     "keep only mirror and cdc pipelines, or simulate the scenario");
  }
  return scenario;
}

Fields versions_of(const Scenario& scenario, const Options& options) {
  Fields versions;
  for (const Pipeline& pipeline : scenario.pipelines)
    versions.emplace_back(pipeline.name, producer_of(pipeline)->client.name());
  for (const Cluster& cluster : scenario.clusters) {
    versions.emplace_back(cluster.name,
                          options.bootstrap.contains(cluster.name) ? Value() : Value(cluster.config.version.text()));
  }
  return versions;
}

// "4.1" covers 4.1.1.
void warn_of_other_versions(const Fields& asked, const Fields& live, std::vector<std::string>& warnings) {
  for (std::size_t index = 0; index < asked.size(); ++index) {
    const auto* wanted = std::get_if<std::string>(&asked[index].second);
    const auto* real = std::get_if<std::string>(&live[index].second);
    if (wanted == nullptr || real == nullptr || (*real + ".").starts_with(*wanted + ".")) continue;
    warnings.push_back(fmt::format("'{}' ran {}, not the scenario's {}", asked[index].first, *real, *wanted));
  }
}

Scenario read_as_live(ScenarioSource source) {
  try {
    Scenario scenario = read_scenario(source);
    // They come last, so no other topic's index changes.
    for (Cluster& cluster : scenario.clusters) std::erase_if(cluster.topics, std::mem_fn(&Topic::stand_in));
    return scenario;
  } catch (const InputError& error) {
    const Diagnostic& why = error.diagnostic();
    throw InputError(why.where, "with the versions that the lab runs, " + why.cause,
                     why.fix + "; or choose others with --replicator or --kafka-home");
  }
}

// A team's own mirror may be using the usual name.
void give_offsets_own_topics(Scenario& scenario) {
  const auto stamp = std::chrono::system_clock::now().time_since_epoch() / 1s;
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) {
      scenario.clusters[mirror->to].topics[mirror->offsets_topic].name =
          fmt::format("mm2-offsets.mirrorlab-{}-{}-{}.internal", stamp, getpid(), mirror->offsets_topic);
    }
  }
}

Result run_in(const Sandbox& sandbox, const Scenario& scenario, const Options& options, const Progress& progress) {
  Network network(scenario, sandbox);
  std::optional<KafkaJars> jars;
  if (options.replicator == Replicator::java || options.bootstrap.size() < scenario.clusters.size()) {
    progress(0, needs_fetching(options) ? "fetching Kafka with Maven, once" : "preparing Kafka");
    jars.emplace(options, sandbox);
  }
  Journal journal;
  Result result = carry_out({scenario, options, sandbox, network, jars ? &*jars : nullptr, journal}, progress);
  if (jars) jars->archive_classes();
  return result;
}

}  // namespace

void make_log_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) == 0) return;
  throw InputError({"--logs"}, fmt::format("cannot write into a folder '{}'", folder), "name another");
}

ScenarioSource with_live_versions(ScenarioSource source, const Options& options) {
  const Scenario scenario = read_for_lab(source);
  const Version kafka = kafka_version(options);
  const settings::Client client = options.replicator == Replicator::java
                                      ? settings::Client{settings::ClientFamily::java, kafka}
                                      : live::linked_client();
  for (const Cluster& cluster : scenario.clusters) {
    if (!options.bootstrap.contains(cluster.name))
      source.overrides.push_back(path_to(cluster.name, "kafka=" + kafka.text()));
  }
  for (const Pipeline& pipeline : scenario.pipelines)
    source.overrides.push_back(path_to(pipeline.name, "client=" + client.name()));
  return source;
}

Result run(const ScenarioSource& source, const Options& options, const Progress& progress) {
  const auto began = std::chrono::steady_clock::now();
  ScenarioSource as_given = source;
  const Fields asked = versions_of(read_for_lab(as_given), options);
  Scenario scenario = read_as_live(with_live_versions(as_given, options));
  std::vector<std::string> warnings = check_feasible(scenario, options, this_machine());
  warn_of_other_versions(asked, versions_of(scenario, options), warnings);
  warnings.insert(warnings.end(), scenario.warnings.begin(), scenario.warnings.end());
  if (!options.bootstrap.empty()) give_offsets_own_topics(scenario);
  if (options.logs) make_log_folder(*options.logs);

  const Sandbox sandbox(std::filesystem::temp_directory_path(), options.logs);
  Result result = run_in(sandbox, scenario, options, progress);
  result.versions = versions_of(scenario, options);
  result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
  result.expectations = judge(scenario.expectations, result);
  result.run.wall_time = to_seconds(std::chrono::steady_clock::now() - began);
  return result;
}

}  // namespace mirrorlab::lab
