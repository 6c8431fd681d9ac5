#include "testbed/lab/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "experiment/json.hpp"
#include "experiment/override_path.hpp"
#include "experiment/result_json.hpp"
#include "testbed/lab/lab.hpp"

namespace mirrorlab::lab {
namespace {

// Of the rest, a null says that the lab cannot measure it.
bool may_not_occur(std::string_view path) {
  const auto name = path.substr(path.rfind('.') + 1);
  return name.starts_with("latency_") || name == "first_failure_at" || name == "first_failure_cause" ||
         name == "recovery_time" || name == "drain_time" || name == "time_to_loss" || name == "commit_duration_max";
}

void sum_up_numbers(ComparedMetric& metric) {
  std::vector<Value> sorted = metric.by_seed;
  std::ranges::sort(sorted, {}, number_in);
  metric.simulated = sorted[(sorted.size() - 1) / 2];
  metric.low = *std::ranges::find_if(sorted, [](const Value& value) { return number_in(value).has_value(); });
  metric.high = sorted.back();
  const auto live = number_in(metric.live);
  if (!live) return;
  metric.in_spread = number_in(metric.low) <= live && live <= number_in(metric.high);
  const auto simulated = number_in(metric.simulated);
  if (simulated == live) {
    metric.error = 0;
  } else if (simulated && *live != 0) {
    metric.error = (*simulated - *live) / std::abs(*live);
  }
}

ComparedMetric compare(const std::string& name, const Value& live, const std::vector<Result>& simulated) {
  ComparedMetric metric{name, live, live != Value() || may_not_occur(name)};
  for (const Result& result : simulated) {
    const Value* value = find_field(result.metrics, name);
    metric.by_seed.push_back(value != nullptr ? *value : Value());
  }
  const auto& values = metric.by_seed;
  metric.in_spread = metric.measured && std::ranges::count(values, live) > 0;
  if (std::ranges::any_of(values, [](const Value& value) { return number_in(value).has_value(); })) {
    sum_up_numbers(metric);
  } else {
    metric.simulated =
        std::ranges::max(values, {}, [&](const Value& value) { return std::ranges::count(values, value); });
  }
  return metric;
}

Json json_of(const ComparedMetric& metric) {
  Json by_seed = Json::array();
  for (const Value& value : metric.by_seed) by_seed.push_back(as_json(value));
  return {{"live", as_json(metric.live)},     {"measured", metric.measured},
          {"sim", as_json(metric.simulated)}, {"low", as_json(metric.low)},
          {"high", as_json(metric.high)},     {"error", or_null(metric.error)},
          {"in_spread", metric.in_spread},    {"by_seed", by_seed}};
}

// The lab's clock starts when the tasks have opened their clients, and a group has passed its tasks round and is calm.
Duration longest_head_start(const Scenario& scenario, const Pipeline& pipeline) {
  const settings::MirrorConfig& config = std::get<MirrorSpec>(pipeline.spec).config;
  const bool awaits_all = std::ranges::all_of(scenario.loads, [](const Load& load) { return load.backlog == 0; });
  if (awaits_all && pipeline.workers > 1 && config.producer.client.is_java())
    return 5 * config.group.heartbeat_interval;
  Duration round_trip{};
  for (const Link& link : scenario.links) round_trip = std::max(round_trip, link.rtt);
  return 200ms + 10 * round_trip;
}

}  // namespace

ScenarioSource counterpart(const ScenarioSource& source, const Options& options, const Result& live) {
  ScenarioSource simulated = with_live_versions(source, options);
  const Scenario scenario = read_scenario(simulated);
  simulated.folder.reset();
  for (const Pipeline& pipeline : scenario.pipelines) {
    if (!std::holds_alternative<MirrorSpec>(pipeline.spec)) continue;
    const auto head_start = fmt::format("head_start={}ms", longest_head_start(scenario, pipeline) / 1ms);
    simulated.overrides.push_back(path_to(pipeline.name, "just_started=true"));
    simulated.overrides.push_back(path_to(pipeline.name, head_start));
  }
  const Duration drained = from_seconds(live.run.simulated_time) - scenario.duration;
  const bool left_records = std::ranges::any_of(live.metrics, [](const auto& metric) {
    return metric.first.ends_with(".pending") && number_in(metric.second) > 0;
  });
  if (left_records && drained >= 1ms && drained < scenario.drain)
    simulated.overrides.push_back(fmt::format("drain={}ms", drained / 1ms));
  return simulated;
}

std::vector<ComparedMetric> compare(const Result& live, const std::vector<Result>& simulated) {
  ensure(!simulated.empty(), "a comparison has at least one seed");
  std::vector<ComparedMetric> metrics;
  for (const auto& [name, value] : live.metrics) metrics.push_back(compare(name, value, simulated));
  return metrics;
}

std::string comparison_json(const Result& live, const std::vector<Result>& simulated) {
  const Json whole_live = Json::parse(to_json(live));
  Json json{
      {"version", result_format_version}, {"scenario", whole_live["scenario"]}, {"versions", whole_live["versions"]}};
  for (const Result& result : simulated) json["seeds"].push_back(result.seed);
  for (const ComparedMetric& metric : compare(live, simulated)) json["metrics"][metric.name] = json_of(metric);
  json["live"] = whole_live;
  json["sim"] = Json::parse(to_json(simulated.front()));
  return utf8_line(json);
}

}  // namespace mirrorlab::lab
