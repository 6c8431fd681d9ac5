#include <fmt/core.h>

#include <limits>

#include "experiment/diagnosis.hpp"
#include "experiment/kinds.hpp"
#include "experiment/metrics.hpp"
#include "experiment/reader/names.hpp"
#include "experiment/reader/reading.hpp"

namespace mirrorlab::reader {
namespace {

// The topics that name a pipeline's rows.
Words row_names(const Scenario& scenario, const Pipeline& pipeline) {
  Words names;
  if (const auto* mirror = std::get_if<MirrorSpec>(&pipeline.spec)) {
    for (const auto& route : mirror->routes) names.push_back(scenario.clusters[mirror->from].topics[route.source].name);
  } else if (const auto* cdc = std::get_if<CdcSpec>(&pipeline.spec)) {
    for (const int topic : cdc->topics) names.push_back(scenario.clusters[cdc->to].topics[topic].name);
  } else if (const auto* spark = std::get_if<SparkSpec>(&pipeline.spec)) {
    for (const int topic : spark->topics) names.push_back(scenario.clusters[spark->from].topics[topic].name);
  }
  return names;
}

std::string unbracketed(const std::string& name) {
  return name.starts_with('[') && name.ends_with(']') ? name.substr(1, name.size() - 2) : name;
}

struct Owner {
  MetricOwner kind;
  std::string path;  // As results spell it.
  std::optional<MetricOwner> added;
};

// `path` is what stands before the metric's name: "dr" or "dr.topics[orders]".
Owner find_owner(const Scenario& scenario, const Node& node, const std::string& path) {
  if (const auto index = index_of(scenario.pipelines, unbracketed(path))) {
    return {MetricOwner::pipeline, unbracketed(path), added_metrics(scenario.pipelines[*index])};
  }
  if (index_of(scenario.clusters, unbracketed(path))) return {MetricOwner::cluster, unbracketed(path)};
  constexpr std::string_view table = ".topics";
  const auto at = std::min(path.find(".topics["), path.find(".topics."));
  if (at == std::string::npos) {
    auto names = names_of(scenario.pipelines);
    for (const auto& cluster : scenario.clusters) names.push_back(cluster.name);
    node.refuse(fmt::format("{}: there is no pipeline or cluster '{}'", node.key, path), suggest(path, names));
  }
  const auto& pipeline =
      scenario.pipelines[lookup(scenario.pipelines, unbracketed(path.substr(0, at)), node, "pipeline")];
  const auto rest = path.substr(at + table.size());
  const auto topic = rest.starts_with('.') ? rest.substr(1) : unbracketed(rest);
  if (const auto rows = row_names(scenario, pipeline); std::ranges::count(rows, topic) == 0) {
    node.refuse(fmt::format("{}: pipeline '{}' copies no topic '{}'", node.key, pipeline.name, topic),
                suggest(topic, rows));
  }
  return {MetricOwner::topic_row, fmt::format("{}.topics[{}]", pipeline.name, topic)};
}

const Metric& lookup_metric(const Node& node, const Owner& owner, const std::string& name) {
  Words names;
  for (const auto kind : {std::optional(owner.kind), owner.added}) {
    if (!kind) continue;
    if (const auto* metric = find_metric(*kind, name)) return *metric;
    for (const auto& metric : metrics_of(*kind)) names.emplace_back(metric.name);
  }
  node.refuse(fmt::format("{}: there is no metric '{}' here", node.key, name), suggest(name, names));
}

Words bottlenecks() {
  Words words;
  for (int cause = 0; cause <= static_cast<int>(last_cause); ++cause) {
    words.emplace_back(name_of(static_cast<Cause>(cause)));
  }
  return words;
}

std::int64_t parse_count(std::string_view text, const Location& where) {
  if (text.ends_with("records")) text.remove_suffix(std::string_view("records").size());
  return parse_whole(text, where, 0, std::numeric_limits<std::int64_t>::max());
}

// Lag also shrinks, so this one may be negative.
double parse_slope(std::string_view text, const Location& where) {
  const double sign = text.starts_with('-') ? -1 : 1;
  const auto size = text.substr(sign < 0 ? 1 : 0);
  if (size.find('/') == std::string_view::npos) return sign * parse_number(size, where);
  const auto rate = parse_load_rate(size, where);
  if (!rate.in_records)
    throw InputError(where, fmt::format("'{}' is not in records", text), "write it as in 10 records/s");
  return sign * rate.amount;
}

Value value_of(const Node& node, MetricUnit unit) {
  switch (unit) {
    case MetricUnit::count: return parsed(node, parse_count);
    case MetricUnit::seconds: return to_seconds(duration_of(node));
    case MetricUnit::bytes: return parsed(node, parse_bytes);
    case MetricUnit::bytes_per_second: return parsed(node, parse_rate);
    case MetricUnit::records_per_second: return parsed(node, parse_slope);
    case MetricUnit::share: return parsed(node, parse_share);
    case MetricUnit::percent:
      return node.text.ends_with('%') ? 100 * parsed(node, parse_share) : parsed(node, parse_number);
    case MetricUnit::milliseconds:
      return node.text.ends_with('s') ? 1000 * to_seconds(duration_of(node)) : parsed(node, parse_number);
    case MetricUnit::flag: return flag_of(node);
    case MetricUnit::word: break;
  }
  return word_of(node, bottlenecks());
}

void read_bounds(const Node& node, MetricUnit unit, Expectation& expectation) {
  if (unit == MetricUnit::flag || unit == MetricUnit::word) {
    node.refuse(fmt::format("{} is not a number, so it has no min or max", node.key), "write the value to expect");
  }
  const Section bounds(node, fmt::format("the expectation of {}", node.key), {"min", "max"});
  if (const auto* min = bounds.find("min")) expectation.min = number_in(value_of(*min, unit));
  if (const auto* max = bounds.find("max")) expectation.max = number_in(value_of(*max, unit));
  if (!expectation.min && !expectation.max) node.refuse(bounds.what() + " is empty", "add `min` or `max`");
  if (expectation.min && expectation.max && *expectation.min > *expectation.max) {
    blame(bounds.require("min", ""), bounds.find("max"))
        .refuse(bounds.what() + " can never be met: min is above max", "swap them");
  }
}

Expectation read_expectation(const Scenario& scenario, const Node& node) {
  const auto dot = node.key.rfind('.');
  if (dot == std::string::npos) {
    node.refuse(fmt::format("'{}' does not name a metric", node.key), "write name.metric, as in dr.lost");
  }
  const auto owner = find_owner(scenario, node, node.key.substr(0, dot));
  const Metric metric = lookup_metric(node, owner, node.key.substr(dot + 1));
  Expectation expectation{.metric = fmt::format("{}.{}", owner.path, metric.name)};
  if (node.is(Node::Kind::map)) {
    read_bounds(node, metric.unit, expectation);
  } else if (node.is(Node::Kind::null)) {
    expectation.equals.emplace();
  } else {
    expectation.equals = value_of(node, metric.unit);
  }
  return expectation;
}

}  // namespace

void read_expectations(Reading& reading) {
  for (const auto* node : things_in(reading.root, "expect")) {
    reading.scenario.expectations.push_back(read_expectation(reading.scenario, *node));
  }
}

}  // namespace mirrorlab::reader
