#include "experiment/json.hpp"
#include "base/text.hpp"
#include "testbed/plan/plan.hpp"
#include "testbed/plan/wording.hpp"

namespace mirrorlab::plan {
namespace {

constexpr int format_version = 1;

Json value_of(const std::string& setting) {
  const auto number = parse_integer(setting);
  return number ? Json(*number) : or_null(setting);
}

Json json_of(const Estimate& estimate) {
  Json pipelines = Json::object();
  for (const PipelineEstimate& one : estimate.pipelines) {
    Json resources = Json::array();
    for (const Utilisation& used : one.resources) {
      resources.push_back({{"resource", used.resource},
                           {"cause", name_of(used.cause)},
                           {"utilisation", used.share},
                           {"hot_partition", or_null(used.hot_partition)}});
    }
    pipelines[one.name] = {{"offered", one.offered},
                           {"throughput", one.throughput},
                           {"keeps_up", one.keeps_up()},
                           {"bottleneck", name_of(one.keeps_up() ? Cause::none : one.resources.front().cause)},
                           {"binding", name_of(one.resources.front().cause)},
                           {"utilisation", one.resources.front().share},
                           {"load_limit", one.load_limit},
                           {"catch_up_time", or_null(one.catch_up_time)},
                           {"tasks_used", one.tasks},
                           {"memory", one.memory},
                           {"memory_when_full", one.memory_when_full},
                           {"resources", std::move(resources)}};
  }
  return pipelines;
}

Json json_of(const Bottleneck& bottleneck) {
  return {{"pipeline", bottleneck.pipeline},
          {"cause", bottleneck.cause},
          {"resource", or_null(bottleneck.resource)},
          {"hot_partition", or_null(bottleneck.hot_partition)}};
}

Json json_of(const Scaling& scaling) {
  Json curve = Json::array();
  for (const auto& [tasks, throughput, capacity] : scaling.curve)
    curve.push_back({{"tasks", tasks}, {"throughput", throughput}, {"capacity", capacity}});
  return {{"tasks", scaling.tasks},
          {"offered", scaling.offered},
          {"curve", std::move(curve)},
          {"rule_of_thumb",
           {{"tasks", scaling.rule.tasks}, {"met", scaling.rule.unmet.empty()}, {"verdict", rule_verdict(scaling)}}}};
}

Json settings_of(const Plan& plan) {
  Json settings = Json::object();
  for (const auto* changes : {&plan.kept, &plan.changes}) {
    for (const Change& change : *changes) settings[change.path] = value_of(change.to);
  }
  return settings;
}

}  // namespace

std::string to_json(const Estimate& estimate) {
  return utf8_line({{"version", format_version},
                    {"outage", to_seconds(estimate.outage)},
                    {"pipelines", json_of(estimate)},
                    {"warnings", estimate.warnings},
                    {"not_modelled", not_estimated()}});
}

std::string to_json(const Plan& plan) {
  const Result& result = plan.results.front();
  Json json{
      {"version", format_version},
      {"feasible", plan.feasible},
      {"settings", plan.feasible ? settings_of(plan) : Json::object()},
      {"metrics", as_json(result.metrics)},
      {"expectations", as_json(judge(plan.goal, result))},
      {"changes", Json::array()},
      {"diff", plan.patch.diff},
      {"diff_folder", or_null(plan.patch.folder)},
      {"sets", plan.patch.sets},
      {"elsewhere", plan.patch.elsewhere},
      {"load_limit", nullptr},
      {"next_bottleneck", nullptr},
      {"limited_by", nullptr},
      {"closest", plan.feasible ? Json() : settings_of(plan)},
      {"scaling", Json::object()},
      {"estimate", json_of(plan.estimate)},
      {"before", {{"expectations", as_json(judge(plan.goal, plan.before))}, {"metrics", as_json(plan.before.metrics)}}},
      {"seeds", plan.seeds},
      {"headroom", plan.question.headroom},
      {"varied", plan.varied},
      {"exhaustive", plan.exhaustive},
      {"cautions", plan.cautions},
      {"warnings", plan.warnings},
      {"not_modelled", result.not_modelled},
      {"run", {{"simulations", plan.simulations}}}};
  for (const auto& [path, from, to] : plan.feasible ? plan.changes : std::vector<Change>{})
    json["changes"].push_back({{"path", path}, {"from", value_of(from)}, {"to", value_of(to)}});
  for (const Expectation& expectation : plan.goal) {
    const auto [low, high] = spread_of(plan, expectation);
    json["spread"][expectation.metric] = {{"low", as_json(low)}, {"high", as_json(high)}};
  }
  for (const Scaling& scaling : plan.scalings) json["scaling"][scaling.pipeline] = json_of(scaling);
  if (const auto& limit = plan.limit) {
    json["load_limit"] = {{"works_at", limit->works_at},
                          {"fails_at", or_null(limit->fails_at)},
                          {"estimated", or_null(limit->estimated)},
                          {"unmet", as_json(limit->unmet)}};
    if (!limit->next.cause.empty()) json["next_bottleneck"] = json_of(limit->next);
  }
  if (plan.obstacle) {
    json["limited_by"] = json_of(*plan.obstacle);
    json["limited_by"]["reason"] = obstacle_text(plan, *plan.obstacle);
  }
  return utf8_line(json);
}

}  // namespace mirrorlab::plan
