#include <fmt/core.h>

#include "base/text.hpp"
#include "experiment/client_costs.hpp"
#include "experiment/reader/pipeline_costs.hpp"
#include "experiment/reader/reading.hpp"
#include "experiment/reader/yaml.hpp"

namespace mirrorlab::reader {
namespace {

Section costs_section(const Node& node) {
  Words keys{"preset"};
  for (const auto& cost : named_costs()) keys.emplace_back(cost.name);
  return {node, "`costs`", keys};
}

Costs with_listed(Costs costs, const Section& section) {
  for (const auto& cost : named_costs()) {
    if (const auto* node = section.find(cost.name)) {
      parsed(*node, [&](std::string_view text, const Location& where) { cost.set(costs, text, where); });
    }
  }
  return costs;
}

// Empty where the costs are not a pipeline's.
using Family = std::optional<settings::ClientFamily>;

Costs defaults_for(Family client) { return default_costs(client.value_or(settings::ClientFamily::java)); }

Costs built_in(const Node& preset, Family client) {
  return word_of(preset, {"default", "none"}) == "none" ? Costs{} : defaults_for(client);
}

Costs read_calibration(Reading& reading, const NamedFile& file, Family client) {
  const auto root = parse_yaml(file.bytes, file.name);
  if (!root.is(Node::Kind::map))
    root.refuse("this is not a calibration",
                "name a file that mirrorlab calibrate wrote; it makes one from measurements");
  const auto* version = root.find("version");
  if (version == nullptr) root.refuse("a calibration lacks `version`", "add it, as in version: 2");
  require_version(*version, "calibrations", 2);
  const Section calibration(root, "a calibration", {"version", "description", "client", "costs"});
  const auto section = costs_section(calibration.require("costs", "{record: 3 us}"));
  if (const auto* node = calibration.find("client")) {
    const auto measured = word_of(*node, {"java", "librdkafka"});
    if (client && measured != name_of(*client)) {
      reading.warn(node->where,
                   fmt::format("these costs are a {} client's, so a pipeline on {} keeps its default costs", measured,
                               name_of(*client)),
                   "give that pipeline a calibration of its own, or remove this line");
      return defaults_for(client);
    }
  }
  const auto* preset = section.find("preset");
  return with_listed(preset != nullptr ? built_in(*preset, client) : defaults_for(client), section);
}

Costs read_preset(Reading& reading, const Node& preset, Family client) {
  const bool word = text_of(preset).find_first_of("./") == std::string::npos;
  if (word && nearest(text_of(preset), {"default", "none"})) return built_in(preset, client);
  return read_calibration(reading, open_file(reading, preset), client);
}

// The scenario's own `costs`, and then `own`. The last preset starts afresh.
Costs layered(Reading& reading, const Node* own, Family client) {
  std::vector<Section> layers;
  for (const Node* node : {reading.root.find("costs"), own}) {
    if (node == nullptr) continue;
    const auto section = costs_section(*node);
    if (section.find("preset") != nullptr) layers.clear();
    layers.push_back(section);
  }
  const auto* preset = layers.empty() ? nullptr : layers.front().find("preset");
  Costs costs = preset != nullptr ? read_preset(reading, *preset, client) : defaults_for(client);
  for (const Section& layer : layers) costs = with_listed(costs, layer);
  return costs;
}

void warn_of_strays(Reading& reading, const Node* node, CostOwner owner) {
  for (const auto& cost : named_costs()) {
    const auto* listed = node != nullptr ? node->find(cost.name) : nullptr;
    if (listed == nullptr || cost.owner == owner) continue;
    reading.warn(listed->where, fmt::format("the cost `{}` has no effect here", cost.name),
                 cost.owner == CostOwner::broker ? "move it to a cluster" : "move it to a pipeline");
  }
}

}  // namespace

Costs read_costs(Reading& reading, const Node* node, std::optional<CostOwner> owner) {
  if (node == nullptr) return reading.costs;
  if (owner) warn_of_strays(reading, node, *owner);
  return layered(reading, node, std::nullopt);
}

Costs read_pipeline_costs(Reading& reading, const Node* node, settings::ClientFamily client) {
  warn_of_strays(reading, node, CostOwner::worker);
  return layered(reading, node, client);
}

}  // namespace mirrorlab::reader
