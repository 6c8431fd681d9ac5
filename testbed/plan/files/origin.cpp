#include "testbed/plan/files/origin.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "experiment/kinds.hpp"
#include "experiment/spark_job.hpp"
#include "experiment/xdr_source.hpp"

namespace mirrorlab::plan {
namespace {

using settings::MirrorPart;

// librdkafka's keys are kept under their own names, whichever alias was written.
const settings::Entry* find(const settings::Origins& origins, const std::string& key, bool has_aliases) {
  auto found = origins.find(key);
  if (found == origins.end() && has_aliases) {
    found = std::ranges::find_if(origins, [&](const auto& origin) {
      const std::string written = "." + origin.second.key;
      return written == "." + key || written.ends_with("override." + key) || written.ends_with("er." + key);
    });
  }
  return found == origins.end() ? nullptr : &found->second;
}

std::optional<NativeKey> key_of_mirror(const MirrorSpec& mirror, const std::string& map, const std::string& key) {
  const auto& config = mirror.config;
  const auto in = [&](MirrorPart part, const settings::Origins& origins) {
    return NativeKey{key, &mirror, part, find(origins, key, !config.producer.client.is_java())};
  };
  if (map == "consumer") return in(MirrorPart::consumer, config.consumer.origins);
  if (map == "producer") return in(MirrorPart::producer, config.producer.origins);
  if (map == "worker") return in(MirrorPart::worker, config.worker_origins);
  if (map == "connector") return in(MirrorPart::connector, config.connector_origins);
  return std::nullopt;
}

}  // namespace

const reader::Node* node_at(const reader::Node& root, const Steps& steps) {
  const reader::Node* node = &root;
  for (auto step = steps.begin(); node != nullptr && step != steps.end(); ++step) node = node->find(*step);
  return node;
}

const Pipeline* pipeline_at(const Scenario& scenario, const Steps& steps) {
  if (steps.size() < 2 || steps[0] != "pipelines") return nullptr;
  const auto found = std::ranges::find(scenario.pipelines, steps[1], &Pipeline::name);
  return found == scenario.pipelines.end() ? nullptr : &*found;
}

std::optional<NativeKey> native_key_at(const Scenario& scenario, const Steps& steps) {
  if (steps.size() == 4 && steps[0] == "clusters" && steps[2] == "config") {
    const auto cluster = std::ranges::find(scenario.clusters, steps[1], &Cluster::name);
    if (cluster == scenario.clusters.end()) return std::nullopt;
    return NativeKey{.name = steps[3], .origin = find(cluster->config.origins, steps[3], false)};
  }
  const Pipeline* pipeline = pipeline_at(scenario, steps);
  if (pipeline == nullptr) return std::nullopt;
  const auto* mirror = std::get_if<MirrorSpec>(&pipeline->spec);
  if (mirror != nullptr && steps.size() == 3 && steps[2] == "tasks")
    return key_of_mirror(*mirror, "connector", "tasks.max");
  if (steps.size() != 4) return std::nullopt;
  if (mirror != nullptr) return key_of_mirror(*mirror, steps[2], steps[3]);
  if (const auto* spark = std::get_if<SparkSpec>(&pipeline->spec); spark != nullptr && steps[2] == "config")
    return NativeKey{.name = steps[3], .origin = find(spark->job->config.origins, steps[3], false)};
  if (const auto* xdr = std::get_if<XdrSpec>(&pipeline->spec); xdr != nullptr && steps[2] == "config")
    return NativeKey{.name = steps[3], .origin = find(xdr->source->config.origins, steps[3], false)};
  if (const auto* producer = producer_of(*pipeline); producer != nullptr && steps[2] == "producer")
    return NativeKey{.name = steps[3], .origin = find(producer->origins, steps[3], !producer->client.is_java())};
  return std::nullopt;
}

std::optional<std::string> written_value(const Scenario& scenario, const reader::Node& root, const Steps& steps) {
  if (const auto* node = node_at(root, steps); node != nullptr && node->is(reader::Node::Kind::scalar))
    return node->text;
  const auto key = native_key_at(scenario, steps);
  if (key && key->origin != nullptr) return std::string(trim(key->origin->value));
  return std::nullopt;
}

}  // namespace mirrorlab::plan
