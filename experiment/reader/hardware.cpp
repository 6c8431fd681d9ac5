#include <fmt/core.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/client_costs.hpp"
#include "experiment/reader/limits.hpp"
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
  if (!root.is(Node::Kind::map)) root.refuse("this is not a calibration", "write version: 1 and a map `costs`");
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

// These keep the kernel's own spelling: a count of bytes, or the three of `sysctl`, whose last is the limit.
Bytes kernel_buffer_of(const Node& node) {
  auto limit = node;
  auto text = text_of(node);
  std::ranges::replace(text, '\t', ' ');
  auto words = split(text, ' ');
  std::erase(words, "");
  const bool bare = std::ranges::all_of(words, [](const auto& word) { return parse_integer(word).has_value(); });
  if (bare && (words.size() == 1 || (words.size() == 3 && node.key.starts_with("tcp_")))) {
    limit.text = words.back() + " B";
  }
  return size_of(limit, KiB);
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

HostSpec read_host(Reading& reading, const Node* node) {
  HostSpec host;
  if (node == nullptr) return host;
  const Section section(*node, "`host`",
                        {"cores", "nic", "disk", "memory", "heap", "rmem_max", "wmem_max", "tcp_rmem", "tcp_wmem",
                         "receive_window_factor", "send_window_factor"});
  if (const auto* value = section.find("cores")) host.cores = whole_of(*value, 1, limits::cores);
  if (const auto* value = section.find("nic")) host.nic = bandwidth_of(*value);
  if (const auto* value = section.find("disk")) host.disk = bandwidth_of(*value);
  if (const auto* value = section.find("memory")) host.memory = size_of(*value, MiB);
  if (const auto* value = section.find("heap")) host.heap = size_of(*value, MiB);
  if (const auto* value = section.find("rmem_max")) host.rmem_max = kernel_buffer_of(*value);
  if (const auto* value = section.find("wmem_max")) host.wmem_max = kernel_buffer_of(*value);
  if (const auto* value = section.find("tcp_rmem")) host.tcp_rmem = kernel_buffer_of(*value);
  if (const auto* value = section.find("tcp_wmem")) host.tcp_wmem = kernel_buffer_of(*value);
  if (const auto* value = section.find("receive_window_factor"))
    host.receive_window_factor = number_of(*value, 0.1, 10);
  if (const auto* value = section.find("send_window_factor")) host.send_window_factor = number_of(*value, 0.1, 10);
  if (host.heap > host.memory) {
    reading.warn(
        node->where,
        fmt::format("the heap ({}) is larger than the host's memory ({}), and swapping is not modelled",
                    format_bytes(static_cast<double>(host.heap)), format_bytes(static_cast<double>(host.memory))),
        "lower `heap` or raise `memory`");
  }
  return host;
}

}  // namespace mirrorlab::reader
