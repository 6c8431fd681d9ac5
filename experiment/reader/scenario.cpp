#include <fmt/core.h>

#include <charconv>

#include "base/format.hpp"
#include "base/text.hpp"
#include "experiment/reader/coordinators.hpp"
#include "experiment/reader/limits.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/overrides.hpp"
#include "experiment/reader/reading.hpp"
#include "experiment/reader/yaml.hpp"

namespace mirrorlab {
namespace reader {
namespace {

Node read_tree(const ScenarioSource& source) {
  const auto refuse_config_file = [&] {
    throw InputError({source.name}, "this is a config file, not a scenario",
                     "let mirrorlab init write a scenario for it, or name it in one under `config_file`");
  };
  if (source.name.ends_with(".properties") || source.name.ends_with(".conf")) refuse_config_file();
  auto root = parse_yaml(source.text, source.name);
  if (!root.is(Node::Kind::map)) {
    root.refuse(root.is(Node::Kind::null) ? "the file is empty" : "this is not a scenario",
                "write YAML that starts with version: 1, `duration` and `clusters`");
  }
  for (const auto* mark : {"apiVersion", "connector.class", "config"}) {
    if (root.find(mark) != nullptr && root.find("version") == nullptr) refuse_config_file();
  }
  for (const auto& setting : source.overrides) apply_override(root, setting);
  const auto* version = root.find("version");
  if (version == nullptr) root.refuse("the scenario lacks `version`", "start it with version: 1");
  require_version(*version, "scenarios", 1);
  return root;
}

Duration within_run_limit(const Node& node, Duration duration) {
  if (duration <= limits::run_time) return duration;
  node.refuse(fmt::format("{}: '{}' is too long", node.key, node.text),
              "write at most " + format_duration(limits::run_time));
}

std::uint64_t seed_of(const Node& node) {
  const auto text = text_of(node);
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc{} || end != text.data() + text.size()) {
    node.refuse(fmt::format("'{:.80}' cannot be a seed", text), "write a whole number from 0 to 2^64 - 1");
  }
  return seed;
}

void read_schedule(const Section& top, Scenario& scenario) {
  const auto& duration = top.require("duration", "2 min");
  scenario.duration = within_run_limit(duration, positive_duration_of(duration));
  if (const auto* node = top.find("drain")) scenario.drain = within_run_limit(*node, duration_of(*node));
  if (const auto* node = top.find("tick")) scenario.tick = within_run_limit(*node, positive_duration_of(*node));
  if (const auto* node = top.find("first_tick"))
    scenario.first_tick = within_run_limit(*node, positive_duration_of(*node));
  if (const auto* node = top.find("warmup")) {
    scenario.warmup = duration_of(*node);
    if (scenario.warmup >= scenario.duration) {
      blame(*node, &duration)
          .refuse(
              fmt::format("a warmup of {} leaves nothing of a duration of {} to measure", node->text, duration.text),
              "make `warmup` shorter than `duration`");
    }
  }
}

void read_top_level(Reading& reading) {
  const Section top(reading.root, "the scenario", top_level_keys());
  auto& scenario = reading.scenario;
  scenario.name = reading.source.name;
  if (const auto* node = top.find("description")) {
    scenario.description = node->children.empty() ? std::string(trim(node->text)) : text_of(*node);
  }
  read_schedule(top, scenario);
  if (const auto* node = top.find("seed")) scenario.seed = seed_of(*node);
  if (const auto* node = top.find("load_factor")) reading.load_factor = number_of(*node, 0, 1e6);
  if (const auto* node = top.find("stop_on_failure")) scenario.stop_on_failure = flag_of(*node);
  if (const auto* node = top.find("network")) {
    scenario.reference_network = word_of(*node, {"bounded", "reference"}) == "reference";
  }
  reading.costs = read_costs(reading, top.find("costs"), std::nullopt);
}

Words distinct_lines(const settings::Warnings& warnings) {
  Words lines;
  std::set<std::string> seen;
  for (const auto& warning : warnings) {
    if (auto line = warning.text(); seen.insert(line).second) lines.push_back(std::move(line));
  }
  return lines;
}

Scenario read(ScenarioSource& source) {
  const auto root = read_tree(source);
  refuse_unmodelled_pipelines(root);
  Reading reading{.source = source, .root = root, .costs = default_costs()};
  read_top_level(reading);
  check_names(root);
  read_network(reading);
  read_clusters(reading);
  read_pipelines(reading);
  read_loads(reading);
  read_faults(reading);
  place_coordinators(reading);
  check_totals(reading, *root.find("duration"));
  read_expectations(reading);
  warn_of_slips(reading);
  reading.scenario.warnings = distinct_lines(reading.warnings);
  return std::move(reading.scenario);
}

}  // namespace
}  // namespace reader

// NOLINTNEXTLINE(custom-private-name-of-another-file): it is this file's own, in another namespace.
Scenario read_scenario(ScenarioSource& source) { return reader::read(source); }

}  // namespace mirrorlab
